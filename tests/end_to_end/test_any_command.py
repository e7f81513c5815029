"""Commands that know nothing of bench."""

import gzip
import shutil
import subprocess
import sys

from scenario import BENCH, WIDE, Scenario

COUNT = "awk 'BEGIN { while (i++ < %s) {} }'"
PACED = """
import sys, time
def step():
    start, cpu = time.monotonic(), time.process_time()
    while time.process_time() < cpu + 0.1:
        pass
    if (left := start + float(sys.argv[2]) - time.monotonic()) > 0:
        time.sleep(left)
if sys.argv[1] == "served":
    import bench_worker
    bench_worker.serve(lambda: step)
else:
    step()
"""
UNWAITED = """
import os, signal, sys
signal.signal(signal.SIGCHLD, signal.SIG_IGN)
ended, alive = os.pipe()
if os.fork() == 0:
    sum(range(int(sys.argv[1])))
    os._exit(0)
os.close(alive)
os.read(ended, 1)
"""
# It fails beside another of its kind, which no file or address shows.
ALONE = """
import bench_worker, glob, os, time
def is_twin(process):
    try:
        return os.path.samefile(process + "/cwd", ".") and os.path.samefile(process + "/exe", "/proc/self/exe")
    except OSError:
        return False
def step():
    time.sleep(0.002)
    assert sum(map(is_twin, glob.glob("/proc/[0-9]*"))) == 1
bench_worker.serve(lambda: step)
"""
OPENS_MANY = """
import bench_worker, itertools, os, sys, time
calls = itertools.count(1)
def step():
    for _ in range(5000):
        os.close(os.open(__file__, os.O_RDONLY))
    time.sleep(float(sys.argv[1]) * (next(calls) % 50 == 0))
bench_worker.serve(lambda: step)
"""
CRASHES_ONCE = """
import bench_worker, os, sys, time
with open("starts" + sys.argv[1], "a") as starts:
    starts.write("x")
    if starts.tell() == int(sys.argv[1]):
        os.kill(os.getpid(), 11)
bench_worker.serve(lambda: lambda: time.sleep(0.001))
"""


class Commands(Scenario):
    def ab(self, base, head, *flags, **options):
        return self.case(BENCH, "ab", "--base-cmd", base, "--head-cmd", head, *WIDE, *([] if "--budget" in flags else ["--budget", 20]), *flags, **options)

    def test_a_slower_child_counts_and_the_report_says_how_it_was_timed(self):
        case = self.ab(COUNT % 2000000 + " && true", COUNT % 10000000 + " && true", "--markdown", "r.md", "--verbose", code=1)
        self.assertEqual(case["turns"], "shared_core")
        self.assertGreater(case["cpu_time"]["ratio"], 2)
        report = (self.folder / "r.md").read_text()
        self.assertIn("timed whole", report)
        self.assertNotRegex(report, "accounts for|failing layer|--layer ")

    def test_a_wait_that_is_added_to_work_counts(self):
        self.ab(COUNT % 500000, COUNT % 500000 + "; sleep 0.1", code=1)

    def test_a_wait_that_runs_beside_the_work_counts(self):
        # On a shared core the work would take twice as long, and cover the wait.
        self.write("p.py", PACED)
        for way in ("whole", "served"):
            base, head = (f"'{sys.executable}' -S p.py {way} {seconds}" for seconds in (0, 0.19))
            case = self.case(BENCH, "ab", "--base-cmd", base, "--head-cmd", head, "--threshold", 20, "--budget", 20, code=1)
            self.assertNotEqual(case["turns"], "shared_core")

    def test_children_that_nobody_waits_for_count(self):
        self.write("p.py", UNWAITED)
        base, head = (f"'{sys.executable}' -S p.py {count}" for count in (1, 20000000))
        self.assertEqual(self.ab(base, head, code=1)["turns"], "processes")

    def test_one_that_fails_fails_its_case(self):
        self.assertIn("no such table", self.ab("true", "echo no such table >&2; exit 4", code=2)["reason"])

    def test_one_that_cannot_run_twice_at_once_takes_turns(self):
        locked = f"mkdir lock && {COUNT % 500000} && rmdir lock"
        self.assertEqual(self.ab(locked, locked)["turns"], "processes")
        noted = f"mkdir lock || touch met; {COUNT % 500000}; rmdir lock; true"
        self.ab(noted, noted, "--take-turns")
        self.assertFalse((self.folder / "met").exists())

    def test_sides_that_fail_only_together_run_apart_and_one_crash_is_an_error(self):
        self.write("p.py", ALONE)
        case = self.ab(*[f"'{sys.executable}' -S p.py"] * 2)
        self.assertIn("ran together", " ".join(case["pairing"]))
        self.write("p.py", CRASHES_ONCE)
        self.assertIn("Segmentation fault", self.ab(f"'{sys.executable}' -S p.py 0", f"'{sys.executable}' -S p.py 2", code=2)["reason"])

    def test_a_gain_from_remembering_the_answer_is_called_that(self):
        self.write("p.py", "import bench_worker, functools, sys, time\nstep = lambda: time.sleep(0.005)\n"
                           "bench_worker.serve(lambda: functools.cache(step) if sys.argv[1:] else step)")
        case = self.ab(f"'{sys.executable}' -S p.py", f"'{sys.executable}' -S p.py cached")
        self.assertIn("only on repeated inputs", " ".join(case["not_checked"]))

    def test_a_night_leaves_no_cache_for_the_next_one_to_pass_on(self):
        def commit(seconds):
            self.write("job.sh", f'test -e "$XDG_CACHE_HOME/pace" || echo {seconds} >"$XDG_CACHE_HOME/pace"; sleep $(cat "$XDG_CACHE_HOME/pace")')
            self.commit_all()
        self.write(".gitignore", "baselines")
        self.write("bench.json", {"cases": [{"name": "job", "cmd": "sh job.sh", "threshold": 60, "budget": 5}]})
        commit(0.01)
        self.call(BENCH, "nightly")
        commit(0.08)
        for _ in range(2):
            self.call(BENCH, "nightly", code=1)

    def test_the_only_copy_of_a_file_is_never_removed(self):
        data = self.folder / "data"
        self.write("project/job.sh", "sleep 0.01")
        for step in ("gzip old && mv old.gz new", "mv old new", "ln old new && rm old", "cp old new && : >old"):
            job = f"cd '{data}'; test -e new || {{ {step}; }} || echo default >new; cat new"
            for words in (["ab", "--base-cmd", job, "--head-cmd", job], ["baseline", "update", "--cmd", job, "--dir", "project"]):
                shutil.rmtree(data, ignore_errors=True)
                self.write("data/old", "precious")
                subprocess.run([BENCH, *words, "--name", "job", "--budget", "0.5"], cwd=self.folder, capture_output=True)
                kept = (data / "new").read_bytes()
                self.assertEqual(gzip.decompress(kept) if "gzip" in step else kept, b"precious", (step, words))

    def test_a_rare_cost_is_met_in_a_step_that_opens_many_files(self):
        self.write("p.py", OPENS_MANY)
        self.ab(f"'{sys.executable}' -S p.py 0", f"'{sys.executable}' -S p.py 1", "--budget", 120, code=1)

    def test_the_path_of_a_sides_folder_is_no_part_of_its_output(self):
        for side in ("old", "newer"):
            self.write(f"{side}/p.py", "import bench_worker, os, time\nbench_worker.serve(lambda: lambda: time.sleep(0.002) or os.getcwd())")
            self.write(f"{side}/p.sh", "sleep 0.01; pwd")
        for command in (f"'{sys.executable}' -S p.py", "sh p.sh"):
            case = self.ab(command, command, "--base-dir", "old", "--head-dir", "newer", "--on-different-outputs", "fail")
            self.assertEqual(case["outputs"]["verdict"], "same")

    def test_a_full_disk_leaves_a_pull_requests_regression_standing(self):
        self.write("bench.json", {"cases": [{"name": "job", "cmd": "sh job.sh", "threshold": 60, "budget": 5}]})
        self.write("job.sh", "sleep 0.01")
        self.commit_all()
        self.write("job.sh", "ln -sf /dev/full bench-report/gate.json; mkdir -p bench-report/summary.md; sleep 0.08")
        self.assertIn("disk is full", self.call(BENCH, "pull-request", "--target", "main", code=1))

    def test_a_program_that_lost_its_layers_does_not_pass(self):
        self.write("p.py", "import bench_worker, time\nbench_worker.serve(lambda: lambda: time.sleep(0.002))")
        self.assertIn("timed whole", self.ab(f"'{sys.executable}' p.py", "true", "--budget", 2, code=3)["reason"])

    def test_its_python_function_is_named_with_file_and_line(self):
        self.write("p.py", "import sys\ndef parse():\n    for _ in range(int(sys.argv[1])): pass\nparse()")
        command = f"'{sys.executable}' -I -c pass; '{sys.executable}' p.py %s"
        first = self.ab(command % 1, command % 8000000, "--html", "r.html", code=1)["total"]["functions"][0]
        self.assertEqual((first["name"], first["library"], first["line"]), ("parse", "p.py", 2))
        self.assertIn("parse (p.py:2)", (self.folder / "r.html").read_text())

    def test_an_operator_is_not_charged_to_the_function_that_is_called_next(self):
        self.write("p.py", "import sys\ndef power(n): return 7 ** n\ndef after(x): return lambda: x\n"
                           "for _ in range(20): after(power(int(sys.argv[1])))")
        command = f"'{sys.executable}' p.py %s"
        functions = self.ab(command % 1, command % 200000, code=1)["total"]["functions"]
        self.assertIn(functions[0]["name"], ("power", "<module>"))

    def test_a_night_and_a_pull_request_run_each_commits_own_script(self):
        self.write(".gitignore", "baselines")
        self.write("bench.json", {"cases": [{"name": "job", "cmd": "sh job.sh", "threshold": 60, "fail-on": "total", "budget": 5}]})
        self.write("job.sh", "sleep 0.01")
        self.commit_all()
        self.call(BENCH, "nightly")
        self.call("git", "checkout", "-b", "edit")
        self.write("job.sh", "sleep 0.08")
        self.commit_all()
        self.assertIn("Paired", self.call(BENCH, "nightly", "--verbose", code=1))
        self.call(BENCH, "pull-request", code=1)
