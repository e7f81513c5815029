"""Ways in which a real slowdown could end in exit 0, and the gate under stress."""

import os
import shutil
import signal
import sys
import time
import unittest

from scenario import BENCH, FAULTY, FIXTURES, HAS_SHARED, SHARED, STACK, WIDE, Scenario, descendants, is_running


class KnownVerdicts(Scenario):
    @unittest.skipUnless(HAS_SHARED, "no shared cases")
    def test_every_shared_case_gets_its_verdict(self):
        self.assertRegex(self.call(sys.executable, SHARED / "cases/check.py", BENCH), r"(\d+) of \1 right")


class Runs(Scenario):
    def write_runs(self, folder, took=1000, name="a", device=True):
        for run in range(5):
            events = [{"ph": "X", "cat": "cpu_op", "name": name, "ts": 0, "dur": took + run}]
            events += [{"ph": "X", "cat": "kernel", "name": "sgemm", "ts": 50, "dur": 500 + run, "tid": 7}] * device
            self.write(f"{folder}/{run}.json", events)
        return folder

    def test_a_missing_device_is_no_pass(self):
        self.call(BENCH, "baseline", "update", "--from", self.write_runs("old"), "--name", "m")
        cases = self.cases(BENCH, "gate", "--from", self.write_runs("new", 1001, device=False), "--name", "m", code=3)
        self.assertEqual([(case["id"], len(case["not_checked"])) for case in cases], [("m", 0), ("m,device", 1)])

    def test_stray_files_are_skipped_aloud_and_damaged_runs_are_not(self):
        self.write_runs("old"), self.write_runs("new", 1001)
        self.write("new/README.md", "Tonight's runs.")
        self.write("new/settings.json", {"threads": 2})
        self.assertIn("README.md, settings.json", self.call(BENCH, "compare", "old", "new", "--threshold", "8%"))
        self.write("new/5.json", "")
        self.assertIn("is empty", self.call(BENCH, "compare", "old", "new", code=2))

    def test_a_layers_name_stays_text_in_commands_and_logs(self):
        for name in ("--help", "::error::x", "##[error]x"):
            def trace(took):
                return [{"ph": "X", "cat": "Node", "name": name + "_kernel_time", "ts": 0, "dur": took, "args": {"op_name": name}},
                        {"ph": "X", "cat": "Node", "name": "rest_kernel_time", "ts": 3000, "dur": 100, "args": {"op_name": "Relu"}}]
            for run in range(5):
                self.write(f"old/{run}.json", trace(1000 + run)), self.write(f"new/{run}.json", trace(2000 + run))
            lines = self.call(BENCH, "compare", "old", "new", code=1).splitlines()
            self.assertEqual([line for line in lines if line.lstrip().startswith("::") or "##[" in line], [])
            self.call("sh", "-c", next(line for line in lines if " --layer" in line).split("Reproduce:")[1], code=1)

    def test_a_full_disk_is_called_that_and_leaves_a_regression_standing(self):
        self.write_runs("old"), self.write_runs("new", 2000), self.write_runs("same", 1001)
        self.assertIn("disk is full", self.call("sh", "-c", '"$0" compare old new >/dev/full', BENCH, code=1))
        self.assertIn("disk is full", self.call(BENCH, "compare", "old", "same", "--html", "/dev/full", code=2))

    def test_a_suite_that_unpacks_to_much_is_refused(self):
        self.call("sh", "-c", "yes ' ' | head -c 50000000 | gzip -1 >s.json.gz")
        self.assertIn("more than 4 MiB", self.call(BENCH, "run", "--suite", "s.json.gz", code=2))


class SavedRuns(Scenario):
    def test_they_take_a_suites_limit_for_one_row(self):
        for side, ms in (("base", 10), ("head", 20)):
            for run in range(6):
                self.write(f"{side}/{run}.txt", f"BM_a {ms + run / 100} ms 1 ms 5\nBM_b {10 + run / 100} ms 1 ms 5\n")
        self.write("s.json", {"cases": [{"net": "lenet"}, {"name": "micro", "limits": [{"layer": "BM_a", "threshold": 300}, {"op": "BM_z", "threshold": 1}]}]})
        self.call(BENCH, "compare", "base", "head", code=1)
        self.assertIn("--name", self.call(BENCH, "compare", "base", "head", "--suite", "s.json", code=2))
        self.assertIn("'BM_z' matches no", self.call(BENCH, "compare", "base", "head", "--suite", "s.json", "--name", "micro"))
        self.call(BENCH, "baseline", "update", "--from", "base", "--name", "micro")
        self.call(BENCH, "gate", "--from", "head", "--name", "micro", code=1)
        self.call(BENCH, "gate", "--from", "head", "--name", "micro", "--suite", "s.json")


class Cases(Scenario):
    def test_printed_commands_keep_the_variables_and_limits(self):
        self.call(FAULTY, "baseline", "update", *STACK)
        self.build_delay_library(6, "lib")
        case = self.case(FAULTY, "gate", *STACK, *WIDE, "--budget", "2m", code=1, env={"LD_LIBRARY_PATH": str(self.folder / "lib")})
        self.call("sh", "-c", case["reproduce"], code=1)
        self.call("sh", "-c", case["accept"])
        self.call("sh", "-c", case["reproduce"])

    def test_wrong_numbers_fail_unless_only_a_warning_is_asked_for(self):
        words = [FAULTY, "ab", *STACK, *WIDE, "--head-env", "FAULT=wrong:conv2"]
        self.assertEqual(self.case(*words, code=1)["outputs"]["verdict"], "different")
        self.assertIn("outputs differ", self.call(*words, "--on-different-outputs", "warn"))

    def test_ab_does_not_compare_a_thing_with_itself_by_mistake(self):
        shutil.copy(FIXTURES / "blocks-symbol.json", self.folder / "m.json")
        (self.folder / "empty").mkdir()
        model = ["--model", "m.json", "--shape", "1,3,64,64"]
        for flags, words in ((["--base-dir", "absent"], "no folder"), (["--base-dir", "."], "very same file"),
                             (["--base-dir", "empty", "--head-dir", "empty"], "very same file"),
                             (["--head-env", "LD_LIBRARY_PATH=absent"], "does not exist")):
            self.assertIn(words, self.call(BENCH, "ab", *model, *flags, code=2))

    def test_a_case_that_a_pull_request_adds_must_run(self):
        self.write("base.json", {"cases": [{"net": "stack"}]})
        words = [FAULTY, "ab", "--suite", "base.json", "--waivers", "head.json", *WIDE]
        self.write("head.json", {"cases": [{"net": "stack"}, {"net": "lenet"}]})
        self.assertIn("SKIPPED  lenet  This case is new", self.call(*words))
        self.write("head.json", {"cases": [{"net": "stack"}, {"model": str(self.write("new.onnx", "no model"))}]})
        self.assertIn("ERROR  new", self.call(*words, code=2))

    def test_shards_are_found_in_subfolders_and_must_be_of_one_run(self):
        suite = self.write("s.json", {"cases": [{"net": "stack", "batch": [1, 2]}]})

        def shard(index, run):
            self.write(f"artifacts/{index}/summary.md", "# Summary")
            self.call(FAULTY, "ab", "--suite", suite, "--shard", f"{index}/2", "--out", f"artifacts/{index}/gate.json", *WIDE, env={"BENCH_RUN_ID": run})
        shard(1, "tonight"), shard(2, "tonight")
        self.assertIn("No regression in 2 cases", self.call(BENCH, "report", "artifacts", "--check"))
        shard(2, "last night")
        self.assertIn("not of one run", self.call(BENCH, "report", "artifacts", "--check", code=2))


class Stress(Scenario):
    def wait_until(self, condition):
        for _ in range(2000):
            if condition():
                return
            time.sleep(0.01)
        self.fail("it never happened")

    def test_children_in_their_own_session_and_scratch_files_end_with_bench(self):
        scratch = self.folder / "scratch"
        scratch.mkdir()
        line = "setsid sh -c 'echo $$ >pid; exec sleep 100' & sleep 100"
        for ending in (signal.SIGKILL, signal.SIGINT, signal.SIGHUP):
            pid = self.write("pid", "")
            process = self.start(BENCH, "ab", "--base-cmd", line, "--head-cmd", line, env={"TMPDIR": str(scratch)})
            self.wait_until(pid.read_text)
            process.send_signal(ending)
            process.communicate()
            self.wait_until(lambda: not is_running(int(pid.read_text())) and not os.listdir(scratch))

    def test_a_pause_longer_than_the_budget_is_not_charged_to_it(self):
        # No number of rounds can decide so fine a limit, so the gate ends when its budget does.
        started = time.monotonic()
        process = self.start(FAULTY, "ab", *STACK, "--threshold", "0.001", "--fail-on", "total", "--budget", 2)
        self.wait_until(lambda: descendants(process.pid))
        process.send_signal(signal.SIGSTOP)
        time.sleep(3)
        process.send_signal(signal.SIGCONT)
        process.communicate()
        self.assertIn(process.returncode, (0, 1, 3))
        self.assertGreater(time.monotonic() - started, 4)
