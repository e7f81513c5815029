"""Pull requests and `bench ab REVISION`, as a team meets them."""

import json
import os
import re
import socket
import sys

from scenario import BENCH, Scenario, advised_flags, needs_runtimes, needs_shared, takes_flag

PYTHON = f"'{sys.executable}' -S"
PULL_REQUEST = [BENCH, "pull-request", "--target", "main"]


class Repository(Scenario):
    def project(self, script, ignored="", cmd="sh job.sh", **keys):
        self.suite = {"cases": [{"name": "job", "cmd": cmd, "threshold": 60, "budget": 5}], **keys}
        self.write("bench.json", self.suite)
        self.write(".gitignore", ignored)
        self.write("job.sh", script)
        self.commit_all()

    def reported(self):
        return json.loads((self.folder / "bench-report/gate.json").read_text())["cases"][0]

    def accept_what_is_offered(self):
        waivers = [{**waiver, "reason": "intended"} for waiver in json.loads(f"[{self.reported()['waiver']}]")]
        self.write("bench.json", {**self.suite, "waivers": waivers})


class Identical(Repository):
    def method(self, code=0):
        return self.case(BENCH, "ab", "main", code=code)["method"]

    def test_a_file_that_a_child_reads_or_that_is_only_looked_for_is_a_change(self):
        self.write("pace", "0.01")
        self.write("docs/notes", "a")
        self.project("sleep $(cat pace); test ! -e slow || sleep 0.08")
        self.write("docs/notes", "b")
        self.assertEqual(self.method(), "identical")
        self.write("slow", "")
        self.method(code=1)
        (self.folder / "slow").unlink()
        self.write("pace", "0.08")
        self.method(code=1)

    def test_a_large_file_is_copied_for_the_base_only_while_it_is_as_the_commit_has_it(self):
        self.write("pace", "0.01" + " " * 2_000_000)
        self.project("sleep $(cat pace)")
        self.call(*PULL_REQUEST)
        self.assertEqual(self.reported()["method"], "identical")
        self.write("pace", "0.08" + " " * 2_000_000)
        self.call(*PULL_REQUEST, code=1)
        self.call("git", "update-index", "--assume-unchanged", "pace")
        self.call(*PULL_REQUEST, code=1)

    def test_a_link_that_leads_elsewhere_is_a_change(self):
        self.write("quick/pace", "0.01")
        self.write("slow/pace", "0.08")
        (self.folder / "chosen").symlink_to("quick")
        self.project("sleep $(cat chosen/pace)")
        (self.folder / "chosen").unlink()
        (self.folder / "chosen").symlink_to("slow")
        self.method(code=1)

    def test_what_a_build_makes_counts_and_its_source_does_not(self):
        self.write("pace.in", "0.01\nA comment.")
        self.project("sleep $(cat pace)", "pace", build="head -1 pace.in >pace")
        self.write("pace.in", "0.01\nAnother comment.")
        self.assertEqual(self.method(), "identical")
        self.write("pace.in", "0.08")
        self.method(code=1)

    def test_another_command_or_variable_is_a_change(self):
        self.project("sleep ${1:-${PACE:-0.01}}")
        self.call(BENCH, "ab", "main", "--head-env", "PACE=0.08", code=1)
        self.write("bench.json", {"cases": [{**self.suite["cases"][0], "cmd": "sh job.sh 0.08"}]})
        self.method(code=1)
        self.call(*PULL_REQUEST, code=1)

    def test_a_program_that_talks_to_another_is_timed(self):
        with socket.create_server(("127.0.0.1", 0), backlog=1000) as server:
            self.write("p.py", f"import bench_worker, socket, time\nsocket.create_connection({server.getsockname()}).close()\n"
                               "bench_worker.serve(lambda: lambda: time.sleep(0.002))")
            self.project("", cmd=f"{PYTHON} p.py")
            self.assertEqual(self.method(), "paired")


class IgnoredFiles(Repository):
    def test_both_sides_get_data_and_the_report_says_so(self):
        self.write(".env", "PACE=0.01")
        self.write("data/a.bin", "")
        self.write("data/.gitkeep", "")
        script = "[ ! -e .env ] || . ./.env; cat data/*.bin && sleep $PACE"
        self.project(script, ".env\n*.bin")
        self.write("job.sh", script + " # edited")
        self.assertRegex(" ".join(self.call(BENCH, "ab", "main").split()), r"Git ignores \.env, data/a\.bin")
        self.assertEqual([name for _, _, names in os.walk(self.cache) for name in names if name == ".env"], [])

    def test_a_build_gets_them_too(self):
        self.write("weights", "0.01")
        self.project("sleep $(cat pace)", "weights\npace", build="cp weights pace")
        self.write("job.sh", "sleep 0.08")
        self.call(*PULL_REQUEST, code=1)

    def test_old_code_cannot_harm_them(self):
        for name in ("in", "old", "best"):
            self.write(f"data/{name}", "mine")
        self.project("cat data/* && rm -f data/old && echo theirs >data/best && echo more >>data/in", "data")
        self.write("job.sh", "cat data/in")
        self.call(BENCH, "ab", "main", code=(0, 1, 3))
        self.assertEqual([path.read_text() for path in (self.folder / "data").iterdir()], ["mine"] * 3)

    def test_each_side_keeps_what_it_builds_from_them(self):
        self.write("weights/raw", "0.0")
        self.write("scale", "1")
        self.project("sleep $(cat weights/pace)", "weights", build="cat weights/raw scale >weights/pace")
        self.call(BENCH, "ab", "main")
        self.write("scale", "8")
        self.call(*PULL_REQUEST, code=1)
        self.write("scale", "1")
        self.write("weights/raw", "0.1")
        self.assertEqual(self.case(BENCH, "ab", "main")["method"], "identical")

    def test_a_base_whose_file_was_renamed_is_not_broken(self):
        self.project("cat old.bin", "*.bin")
        self.write("new.bin", "")
        self.write("job.sh", "cat new.bin && sleep 0.1")
        self.assertIn("old.bin", self.call(*PULL_REQUEST, code=2))

    def test_code_is_not_lent_and_its_lack_is_no_broken_base(self):
        self.write("generated.py", "")
        self.write("p.py", "import generated")
        self.project("", "generated.py", cmd=f"{PYTHON} p.py")
        self.write("p.py", "import generated, time\ntime.sleep(0.1)")
        self.assertIn("generated.py", self.call(*PULL_REQUEST, code=2))
        self.accept_what_is_offered()
        self.assertIn("Not checked", self.call(*PULL_REQUEST))

    def test_two_revisions_may_not_both_run_the_work_tree(self):
        self.write("pace.sh", "sleep 0.01")
        self.project(f"sh '{self.folder}/pace.sh'")
        self.write("pace.sh", "sleep 0.08")
        self.commit_all()
        self.assertIn("pace.sh", self.call(BENCH, "ab", "HEAD~1", "HEAD", code=2))


class WaysOut(Repository):
    def test_the_fix_for_a_broken_build_passes_and_one_that_is_still_broken_does_not(self):
        self.write("make.sh", "false")
        self.project("sleep 0.01", build="sh make.sh")
        self.write("make.sh", "exit 3")
        self.call(*PULL_REQUEST, code=2)
        self.write("make.sh", "true")
        self.assertIn("nothing was compared", self.call(*PULL_REQUEST))

    def test_a_base_that_fails_only_in_its_own_checkout_is_not_broken(self):
        for script, build in (("test -d .git", "true"), ("true", "test -d .git")):
            self.project(script, build=build)
            self.write("job.sh", script + " && sleep 0.1")
            self.assertIn("and so does", self.call(*PULL_REQUEST, code=2))

    def test_the_offered_waiver_and_command_work(self):
        self.project("sleep 0.01")
        self.write("job.sh", "sleep 0.08")
        self.call(*PULL_REQUEST, code=1)
        self.assertRegex(self.reported()["reproduce"], r"^bench ab \w{10} --name job$")
        self.call(BENCH, *self.reported()["reproduce"].split()[1:], code=1)
        self.accept_what_is_offered()
        # Well within it, so that noise cannot decide.
        self.write("job.sh", "sleep 0.04")
        self.assertIn("Waived: intended", self.call(*PULL_REQUEST))
        self.commit_all()
        self.write("job.sh", "sleep 0.12")
        self.call(BENCH, "ab", "main", code=1)

    def test_a_waiver_of_other_outputs_does_not_cover_nan(self):
        program = "import bench_worker, time\nbench_worker.serve(lambda: lambda: time.sleep(0.002) or [%s])"
        self.write("p.py", program % "1.0")
        self.project("", cmd=f"{PYTHON} p.py")
        self.write("p.py", program % "1.0, 2.0")
        self.call(*PULL_REQUEST, code=1)
        self.accept_what_is_offered()
        self.write("p.py", program % "float('nan')")
        self.call(*PULL_REQUEST, code=1)
        self.accept_what_is_offered()
        self.call(*PULL_REQUEST)

    def test_a_traceback_keeps_its_lines_and_appears_once(self):
        program = "import bench_worker\ndef step():\n    return 1 / %s\nbench_worker.serve(lambda: step)"
        self.write("p.py", program % 1)
        self.project("", cmd=f"{PYTHON} p.py")
        self.write("p.py", program % 0)
        for printed in (self.call(*PULL_REQUEST, code=2), (self.folder / "bench-report/summary.md").read_text()):
            self.assertEqual(printed.count("Traceback"), 1)
            self.assertRegex(printed, r"head failed: ZeroDivisionError[^\n]*\n(.*\n)*.*in step\n.*return 1 / 0\n")

    def test_an_error_in_a_suite_names_its_keys(self):
        self.write("job.sh", "")
        self.project("true", defaults={"threads": 4096})
        self.assertIn('"threads" all', self.call(*PULL_REQUEST, code=2))

    def test_a_limit_on_set_up_does_not_keep_a_plain_command_from_passing(self):
        self.project("sleep 0.01", defaults={"setup-threshold": 50})
        self.write("job.sh", "sleep 0.010")
        self.call(*PULL_REQUEST)

    def test_the_check_of_advice_can_fail(self):
        self.assertEqual(advised_flags("It is slow. Raise\n--budget, or run `bench ab` with --base. See `bench run with --net`."), {"--budget", "--base"})
        self.assertEqual([takes_flag(("pull-request",), flag) for flag in ("--budget", "--base")], [True, False])


class InnerLoop(Repository):
    def test_the_base_is_built_once_for_each_commit_and_command(self):
        log = f"echo >>'{self.cache}/builds'"
        self.project("sleep 0.01", build=f"test -d .git || {log}")
        for _ in range(2):
            self.call(BENCH, "ab", "main")
        self.call(BENCH, "ab", "main", "--build", f"test -d .git || {log} # another")
        self.commit_all()
        self.call(BENCH, "ab", "main")
        with open(f"{self.cache}/builds") as builds:
            self.assertEqual(len(builds.readlines()), 3)

    def test_a_new_case_is_run_and_not_compared(self):
        self.project("sleep 0.01")
        self.write("new.sh", "true")
        self.write("bench.json", {"cases": [*self.suite["cases"], {"name": "new", "cmd": "sh new.sh"}]})
        self.assertRegex(self.call(BENCH, "ab", "main"), r"SKIPPED +new +This case is new")
        self.assertIn("no case 'new'", self.call(*PULL_REQUEST, "--name", "new"))

    def test_wrong_guesses_lead_to_it(self):
        self.project("sleep 0.01")
        for guess in ("ab", "ab --cmd true", "ab main..HEAD", "ab --base main", "gate main", "run main", "compare main", "compare main HEAD", "diff", "main"):
            self.assertIn("bench ab main", self.call(BENCH, *guess.split(), code=2))

    def test_a_name_picks_a_case_of_the_suite(self):
        self.project("sleep 0.01")
        self.write("bench.json", {"cases": [*self.suite["cases"], {"name": "broken", "cmd": "false"}]})
        self.commit_all()
        for command in ("run", "nightly", "gate", "baseline pin", "baseline show", "history"):
            self.assertNotIn("broken", self.call(BENCH, *command.split(), "--name", "job"))

    def test_first_nights_that_were_killed_do_not_count_as_without_a_verdict(self):
        self.project("sleep 0.01", "baselines")
        for _ in range(3):
            self.call(BENCH, "gate", "--record", code=3)
        self.assertFalse(re.search("no verdict", self.call(BENCH, "nightly")))


@needs_shared
@needs_runtimes
class SharedCases(Scenario):
    def test_teams(self):
        self.run_shared_cases("teams.py")
