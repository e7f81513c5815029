import bz2
import csv
import gzip
import json
import lzma
import os
import platform
import pty
import shutil
import signal
import sys
import time
import unittest
from pathlib import Path

from scenario import BENCH, CORES, FAULTY, FIXTURES, HAS_SHARED, SHARED, STACK, WIDE, Scenario, row

COMPARE_PY = Path("/usr/share/benchmark/compare.py")


class Running(Scenario):
    def test_resnet_has_the_promised_keys_and_counts(self):
        case = self.case(BENCH, "run", "--net", "resnet", "--iterations", 3, "--trace", "t.json", env={"MALLOC_ARENA_MAX": "2"})
        self.assertEqual((case["iterations"], case["parameters"], row(case, "Convolution", "ops")["calls"]), (3, 25549486, 159))
        layer = row(case, "stage1_unit1_conv1")
        self.assertEqual((layer["label"], layer["bound"]), ("Convolution_2", "compute"))
        self.assertEqual(case["environment"]["settings"]["MALLOC_ARENA_MAX"], "2")
        self.assertLess(case["memory"]["process_peak_bytes"], 250e6)
        events = json.loads((self.folder / "t.json").read_text())["traceEvents"]
        event = next(each for each in events if each["name"] == "Convolution_2")
        self.assertEqual((event["args"]["layer"], event["args"]["iteration"]), ("stage1_unit1_conv1", 1))
        self.assertLessEqual({"weight", "activation"}, {each["args"]["kind"] for each in events if each["name"] == "allocate"})

    def test_views_filter_sort_and_cut(self):
        self.call(BENCH, "run", "--net", "lenet", "--out", "r.json")
        self.call(BENCH, "show", "r.json", "--by", "layer", "--op", "Pooling", "--sort-by", "order", "--top", 1, "--format", "csv")
        self.assertEqual([each["name"] for each in csv.DictReader(self.out.splitlines())], ["pool1"])
        self.assertEqual(len(self.case(BENCH, "show", "r.json", "--by", "iteration", "--skip", 5)["by_iteration"]), 10)

    def test_colour_only_on_a_terminal_and_never_under_no_color(self):
        def on_terminal(*settings):
            ours, theirs = pty.openpty()
            self.call("sh", "-c", f'"$@" >{os.ttyname(theirs)}', "sh", "env", "-u", "NO_COLOR", "TERM=xterm", *settings, BENCH, "run", "--net", "lenet")
            return os.read(ours, 4096)
        self.assertIn(b"\x1b[", on_terminal())
        self.assertNotIn(b"\x1b", on_terminal("NO_COLOR=1"))
        self.assertNotIn("\x1b", self.call(BENCH, "run", "--net", "lenet"))

    def test_binding_threads_does_not_change_the_kind_of_machine(self):
        bound, free = (self.case(BENCH, "run", "--net", "lenet", env=env) for env in ({"OMP_PROC_BIND": "true"}, {}))
        self.assertEqual(bound["environment"]["cores"], free["environment"]["cores"])

    def test_swapped_weights_leave_the_process_small_and_no_file(self):
        swapping = [BENCH, "run", "--net", "resnet", "--iterations", 2, "--swap-weights"]
        swapped, resident = (self.case(*words, env={"TMPDIR": str(self.folder)}) for words in (swapping, swapping[:-1]))
        self.assertGreater(resident["memory"]["process_peak_bytes"] - swapped["memory"]["process_peak_bytes"], 60e6)
        self.assertIn("WaitForWeights", [each["name"] for each in swapped["ops"]])
        self.assertEqual(list(self.folder.iterdir()), [])
        self.assertIn("Free some space", self.call("prlimit", "--fsize=1000000", *swapping, code=2))

    def test_sparse_work_follows_the_non_zeros(self):
        self.call(BENCH, "run", "--net", "sparse_linear", "--density", "0.001,0.5", "--out", "r.json")
        thin, thick = (row(case, "dot", "rows")["flops"] for case in json.loads((self.folder / "r.json").read_text())["cases"])
        self.assertAlmostEqual(thick / thin / 500, 1, places=1)
        fallback = self.case(BENCH, "run", "--net", "sparse_fallback")
        self.assertEqual((row(fallback, "data_to_dense")["op"], self.err.count("storage fallback")), ("cast_storage", 1))

    def test_ctrl_c_keeps_the_finished_cases(self):
        suite = self.write("s.json", {"cases": [{"net": "lenet"}, {"net": "resnet"}]})
        process = self.start(BENCH, "run", "--suite", suite, "--iterations", 500, "--out", "r.json")
        # Only the second case needs this much memory.
        while int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") < 125e6:
            time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        self.assertIn("resnet: interrupted", process.communicate()[1])
        self.assertEqual([case["id"] for case in self.cases(BENCH, "show", "r.json")], ["lenet"])


class Processors(Scenario):
    def test_eigen_kernels_name_their_instruction_set(self):
        case = self.case(BENCH, "run", "--net", "lenet", "--backend", "eigen", env={"BENCH_EIGEN_ISA": "baseline"})
        self.assertEqual(row(case, "conv1")["kernel"], "eigen:im2col:baseline")

    @unittest.skipUnless(platform.machine() == "x86_64" and shutil.which("qemu-x86_64"), "needs qemu-user on x86-64")
    def test_one_binary_runs_on_older_processors(self):
        for model, isa in (("Nehalem", "baseline"), ("Haswell", "avx2")):
            case = self.case("qemu-x86_64", "-cpu", model, BENCH, "verify", "--net", "lenet", "--backend", "eigen")
            self.assertEqual(row(case, "conv1")["kernel"], f"eigen:im2col:{isa}")


class GoogleBenchmark(Scenario):
    def test_each_distinct_layer_is_one_benchmark_with_counters(self):
        self.call(FAULTY, "ops", *STACK, "--benchmark_list_tests")
        self.assertEqual([name.split("/")[1] for name in self.out.split() if name.startswith("Convolution")], ["conv1", "conv2"])
        self.call(BENCH, "ops", "--problem", "mb1ic8ih16oc8oh16kh3ph1", "--benchmark_format=json", "--benchmark_filter=Conv")
        [run] = json.loads(self.out)["benchmarks"]
        self.assertAlmostEqual(run["FLOP/s"] * run["real_time"] / 1e6 / (2 * 8 * 8 * 9 * 256), 1, places=3)
        self.assertIn("--conv", self.call(BENCH, "ops", "--net", "lenet", "--layer", "conv2", "--reproducers"))

    def test_problems_and_batch_files_are_cases_of_a_paired_gate(self):
        self.write("set", "--ip mb4ic64oc32 --deconv --dir=FWD_I,BWD_D --mb=1 ic8ih8oc8kh2sh2n\"up\"")
        cases = self.cases(BENCH, "ab", "--batch-file", "set", *WIDE)
        self.assertEqual([(each["id"], each["method"]) for each in cases], [("ip:mb4ic64oc32", "paired"), ("deconv:ic8ih8oc8kh2sh2,batch=1", "paired")])
        self.assertIn("1 problem with --dir=BWD_D", " ".join(cases[0]["warnings"]))
        slower = self.case(BENCH, "ab", "--problem", "mb1ic32ih32oc32kh3", "--head", "--batch 16", "--fail-on", "total", code=1)
        self.assertGreater(slower["total"]["ratio"], 3)

    def test_a_language_model_reports_tokens_per_second(self):
        case = self.case(BENCH, "run", "--net", "lstm", "--sequence", 3, "--batch", 2)
        self.assertAlmostEqual(case["tokens_per_second"] * case["iteration"]["median_ms"] / 6000, 1, places=4)

    @unittest.skipUnless(COMPARE_PY.exists(), "needs libbenchmark-tools")
    def test_compare_py_reads_our_export(self):
        for name in ("a.json", "b.json"):
            self.call(BENCH, "run", "--net", "lenet", "--format", "gbench")
            self.write(name, self.out)
        self.assertIn("Convolution_pvalue", self.call("/usr/bin/python3", COMPARE_PY, "--no-color", "benchmarks", "a.json", "b.json"))


class Traces(Scenario):
    def write_tracer(self):
        """A program whose second layer takes as many microseconds as its argument says."""
        return self.write("tracer.py", """
import json, os, random, sys
events, now = [], 0
for name, took in [("load", 500), ("solve", int(sys.argv[1])), ("store", 300), ("log", 100)] * 5:
    events.append({"name": name, "ph": "X", "ts": now, "dur": took + random.random()})
    now += took + 2
json.dump(events, open(os.environ["BENCH_TRACE"], "w"))""")

    @unittest.skipUnless(HAS_SHARED, "no shared samples")
    def test_parse_prints_what_mxprofileparser_does(self):
        self.call(sys.executable, SHARED / "tools/make_mxnet_trace.py")
        self.write("profile.json", self.out)
        self.assertEqual(self.call(BENCH, "parse", "--iterations", 15), (SHARED / "expected/mxprofileparser_resnet50.txt").read_text())
        self.assertIn("113.571", self.call("sh", "-c", 'gzip < profile.json | "$0" parse --file - --iterations 7', BENCH))

    def test_a_packed_trace_reads_like_the_plain_one(self):
        plain = shutil.copy(FIXTURES / "traces/pytorch.json", self.folder / "t.json")
        expected = self.case(BENCH, "show", plain)["ops"]
        for name, module in (("t.gz", gzip), ("t.xz", lzma), ("t.bz2", bz2)):
            (self.folder / name).write_bytes(module.compress(plain.read_bytes()))
        self.call("cmake", "-E", "tar", "cf", "t.zip", "--format=zip", "t.json")
        self.call("cmake", "-E", "tar", "cf", "t.tar.zst", "--zstd", "t.json")
        for name in ("t.gz", "t.xz", "t.bz2", "t.zip", "t.tar.zst"):
            self.assertEqual(self.case(BENCH, "show", name)["ops"], expected, name)
        self.call("cmake", "-E", "tar", "cf", "two.zip", "--format=zip", "t.json", "t.gz")
        self.assertIn("holds several files", self.call(BENCH, "show", "two.zip", code=2))

    def test_commands_are_gated_layer_by_layer(self):
        self.write_tracer()
        base = ["--base-cmd", f"{sys.executable} tracer.py 1000"]
        self.assertEqual(self.case(BENCH, "ab", *base, "--head-cmd", base[1])["verdict"], "pass")
        case = self.case(BENCH, "ab", *base, "--head-cmd", f"{sys.executable} tracer.py 1400", code=1)
        self.assertEqual([each["name"] for each in case["layers"] if each["verdict"] == "slower"], ["solve_1"])
        self.assertIn("code 7. It said: oops", self.call(BENCH, "ab", *base, "--head-cmd", "echo oops >&2; exit 7", code=2))
        self.assertIn("timed whole", self.call(BENCH, "ab", *base, "--head-cmd", "true", code=3))

    def test_a_commands_device_is_judged_too(self):
        for name, took in (("old", 1000), ("new", 3000)):
            self.write(name, [{"ph": "X", "cat": "cpu_op", "name": "aten::mm", "ts": 0, "dur": 100},
                              {"ph": "X", "cat": "kernel", "name": "sgemm", "ts": 50, "dur": took, "tid": 7}])
        cases = self.cases(BENCH, "ab", "--base-cmd", "cp old $BENCH_TRACE", "--head-cmd", "cp new $BENCH_TRACE", code=1)
        self.assertEqual([(case["id"], case["verdict"]) for case in cases], [("commands", "pass"), ("commands,device", "regression")])

    def test_traces_are_gated_against_a_baseline_of_traces(self):
        tracer = self.write_tracer()
        for side, took in (("old", 1000), ("same", 1000), ("new", 1500)):
            for run in range(5):
                self.call(sys.executable, tracer, took, env={"BENCH_TRACE": str(self.write(f"{side}/{run}.json", ""))})
        self.call(BENCH, "baseline", "update", "--from", *self.folder.glob("old/*"), "--name", "mine")
        self.call(BENCH, "gate", "--from", "same", "--name", "mine")
        accept = self.case(BENCH, "gate", "--from", "new", "--name", "mine", code=1)["accept"]
        self.assertIn("--reason", self.call(BENCH, "baseline", "update", "--from", "new", "--name", "mine", code=2))
        self.call("sh", "-c", f'bench() {{ "{BENCH}" "$@"; }}; ' + accept)
        self.call(BENCH, "gate", "--from", "new", "--name", "mine")
        self.assertIn("new: REGRESSION", self.call(BENCH, "compare", "old", "new", "--iterations", "5,5", code=1))
        self.assertIn("proves little", self.call(BENCH, "compare", "old/0.json", "new/0.json", code=3))


class Suites(Scenario):
    def test_shards_merge_and_a_missing_one_is_no_pass(self):
        suite = self.write("s.json", {"cases": [{"net": "stack", "batch": [1, 2]}]})
        for index in (1, 2, 3):
            self.call(FAULTY, "ab", "--suite", suite, "--shard", f"{index}/3", "--out", f"{index}.json", *WIDE)
        self.assertIn("No regression in 2 cases", self.call(BENCH, "report", "1.json", "2.json", "3.json", "--check"))
        self.assertIn("shard 2/3", self.call(BENCH, "report", "1.json", "3.json", "--check", code=3))
        self.assertIn("both shard 1", self.call(BENCH, "report", "1.json", "1.json", code=2))
        self.write("s.json", {"cases": [{"net": "stack", "batch": [2, 1]}]})
        self.call(FAULTY, "ab", "--suite", suite, "--shard", "2/3", "--out", "2.json", *WIDE)
        self.assertIn("not of one suite", self.call(BENCH, "report", "1.json", "2.json", "3.json", "--check", code=2))

    def test_a_pattern_that_matches_nothing_is_named(self):
        limits = [{"layer": "covn*", "threshold": 900}, {"layer": "conv*", "threshold": 900}]
        suite = self.write("s.json", {"cases": [{"net": "stack", "limits": limits}]})
        case = self.case(FAULTY, "ab", "--suite", suite, *WIDE[:4], "--fail-on", "total")
        self.assertEqual([each for each in case["warnings"] if "pattern" in each], ["the suite's pattern 'covn*' matches no layer."])

    def test_a_shard_of_the_store_leaves_the_other_cases_alone(self):
        suite = ["--suite", self.write("s.json", {"cases": [{"net": "stack", "batch": [1, 2]}]})]
        self.call(FAULTY, "baseline", "update", *suite)
        self.call(FAULTY, "baseline", "pin", *suite, "--shard", "2/2")
        self.assertEqual([path.stem for path in self.folder.glob("baselines/store/pins/*")], ["stack,batch=2"])
        self.call(FAULTY, "gate", *suite, "--shard", "1/2", "--record", *WIDE)
        self.assertIn("'stack,batch=2' has no history", self.call(FAULTY, "history", *suite, "--check", code=3))

    def test_one_failing_case_does_not_stop_the_rest_and_no_baseline_is_no_pass(self):
        suite = self.write("s.json", {"cases": [{"net": "lenet", "threads": len(CORES) + 1}, {"net": "lenet"}]})
        self.assertEqual([case["verdict"] for case in self.cases(BENCH, "gate", "--suite", suite, code=2)], ["error", "inconclusive"])
        self.call(BENCH, "gate", "--net", "lenet", code=3)
        self.assertIn("no verdict", self.call(BENCH, "gate", "--net", "lenet", "--on-inconclusive", "warn"))
