"""The scenarios that need two cores. All others run side by side, on one core each."""

import os
import shutil
import sys
import time
import unittest
from pathlib import Path

from scenario import BENCH, CORES, FAULTY, PYTHON, STACK, WIDE, Scenario, descendants, needs_runtimes
from test_programs import TORCH

ON_ONE_CORE = ["taskset", "-c", CORES[0]]
UPDATE = [FAULTY, "baseline", "update", *STACK]
needs_two_cores = unittest.skipIf(len(CORES) < 2, "needs two cores")


@needs_two_cores
class KindsOfMachine(Scenario):
    def gate(self, *words, **options):
        return self.case(FAULTY, "gate", *STACK, *WIDE, *words, **options)

    def test_on_another_kind_only_the_paired_method_has_a_verdict(self):
        self.call(*ON_ONE_CORE, *UPDATE)
        self.assertEqual(self.gate()["method"], "paired")
        self.assertIn("usable cores: 1 ->", self.gate("--method", "stored", code=3)["reason"])

    def test_a_slowdown_accepted_on_one_kind_holds_on_the_others(self):
        slow = {"LD_LIBRARY_PATH": str(self.folder / "lib")}
        self.build_delay_library(6, "lib")
        self.call(*UPDATE)
        time.sleep(1)  # The log's dates are in seconds.
        self.call(*ON_ONE_CORE, *UPDATE, "--reason", "intended", env=slow)
        self.assertEqual(self.gate(env=slow)["method"], "paired")

    def test_an_older_baseline_gives_no_pass_when_the_newest_build_is_lost(self):
        self.call(*UPDATE)
        builds = self.folder / "baselines/store/builds"
        older = set(builds.iterdir())
        time.sleep(1)
        self.call(*ON_ONE_CORE, *UPDATE, "--reason", "r", env={"MALLOC_ARENA_MAX": "3"})
        for build in set(builds.iterdir()) - older:
            shutil.rmtree(build)
        self.assertIn("An older one served", self.call(FAULTY, "gate", *STACK, *WIDE, code=3))


@needs_two_cores
class Threads(Scenario):
    def test_fewer_threads_are_named_as_a_cause(self):
        case = self.case(FAULTY, "ab", *STACK, *WIDE, "--threads", 2, "--head-env", "OMP_THREAD_LIMIT=1", "--budget", 0.001, code=(1, 3))
        self.assertIn("threads: 2 -> 1", case["differences"])

    def cores_of_threads(self, **variables):
        """What each worker's threads may run on, as seen again and again during a gate."""
        seen = set()
        process = self.start(FAULTY, "ab", *STACK, *WIDE, "--threads", 2, env=variables)
        while process.poll() is None:
            for worker in descendants(process.pid):
                try:
                    seen.add(tuple(sorted(tuple(os.sched_getaffinity(int(task.name))) for task in Path(f"/proc/{worker}/task").iterdir())))
                except OSError:
                    continue
            time.sleep(0.02)
        process.communicate()
        return [each for each in seen if len(each) == 2]

    def test_each_thread_gets_a_core_unless_the_user_has_a_setting(self):
        def is_bound(threads):
            return len(threads[0]) == len(threads[1]) == 1 and threads[0] != threads[1]
        self.assertTrue(any(map(is_bound, self.cores_of_threads())))
        self.assertEqual(set(map(is_bound, self.cores_of_threads(OMP_PROC_BIND="false"))), {False})

    def test_a_steps_children_get_the_cores_of_threads(self):
        self.write("p.py", "import bench_worker, os\nbench_worker.serve(lambda: lambda: os.system('grep Cpus_allowed_list /proc/self/status >>seen'))")
        for threads in (1, 2):
            self.call(BENCH, "ab", "--name", "p", "--cmd", f"'{sys.executable}' p.py", *WIDE, "--threads", threads)
            last = (self.folder / "seen").read_text().split()[-1]
            self.assertEqual(last.isdigit(), threads == 1, last)

    def test_they_also_get_them_in_rounds_of_one_side(self):
        self.write("p.py", "import bench_worker, os\nbench_worker.serve(lambda: lambda: os.system('grep Cpus_allowed_list /proc/self/status >seen'))")
        self.commit_all()
        self.call(BENCH, "baseline", "update", "--name", "p", "--cmd", f"'{sys.executable}' p.py", "--budget", 5, code=(0, 3))
        self.assertFalse((self.folder / "seen").read_text().split()[-1].isdigit())

    def test_a_side_that_adds_to_a_file_never_runs_beside_itself(self):
        self.write("p.sh", "printf '(' >> $1; awk 'BEGIN { while (i++ < 500000); }'; printf ')' >> $1")
        self.call(BENCH, "ab", "--base-cmd", "sh p.sh a", "--head-cmd", "sh p.sh b", *WIDE)
        self.assertEqual((self.folder / "a").read_text().replace("()", ""), "")

    def test_a_command_that_lost_its_parallelism_fails(self):
        count = "awk 'BEGIN { while (i++ < 3000000) {} }'"
        self.call(BENCH, "ab", "--base-cmd", f"{count} & {count}; wait", "--head-cmd", f"{count}; {count}", "--threshold", 15, "--budget", 20, code=1)

    def test_a_loop_that_no_longer_uses_openmp_fails_although_bench_run_has_one_thread(self):
        self.write("p.c", "#include <stdlib.h>\nint main() {\n#pragma omp parallel for if (!getenv(\"SERIAL\"))\n"
                          "  for (int t = 0; t < 2; ++t) for (volatile long i = 0; i < 60000000; ++i);\n}\n")
        self.call("cc", "-O1", "-fopenmp", "p.c")
        case = self.case(BENCH, "ab", "--name", "p", "--cmd", "./a.out", "--head-env", "SERIAL=1", "--threshold", 15, "--budget", 20, code=1)
        self.assertIn("all cores", " ".join(case["pairing"]))

    @needs_runtimes
    def test_threads_that_were_started_before_the_fork_do_not_hang_it(self):
        self.write("main.py", (TORCH % "pass").replace("def prepare", "torch.set_num_threads(2); torch.rand(999, 999).exp().sum()\ndef prepare"))
        self.assertEqual(self.case(BENCH, "run", "--name", "mine", "--cmd", f"'{PYTHON}' main.py")["environment"]["threads"], 2)
