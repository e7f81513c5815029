"""The user's own programs as cases: Python, PyTorch and C++."""

import json
import shlex
import shutil
import sys

from scenario import BENCH, BUILD, OLDEST, PYTHON, ROOT, WIDE, Scenario, blamed, needs_runtimes, row

PLAIN = """
import bench_worker, helper, time
def work():
    end = time.perf_counter() + 0.0004
    while time.perf_counter() < end:
        pass
def step():
    print("noise on standard output")
    with bench_worker.span("first"):
        work()
    with bench_worker.span("second"):
        for _ in range(helper.REPEATS):
            work()
    return [1.0, helper.RESULT]
bench_worker.serve(lambda: step)
"""
TORCH = """
import os, bench_worker, torch
from torch import nn
class Repeated(nn.Linear):
    def forward(self, x):
        for _ in range(int(os.environ.get("REPEATS", 1))):
            y = super().forward(x)
        return y
def prepare():
    model, x = nn.Sequential(nn.Linear(256, 256), nn.Sequential(nn.ReLU(), Repeated(256, 256))), torch.rand(64, 256)
    step = lambda: model(x)
    %s
    return bench_worker.Workload(step, model=model)
bench_worker.serve(prepare)
"""
COMMAND = f"{shlex.quote(sys.executable)} -B main.py"
CASE = ["--name", "mine", "--cmd", COMMAND]
LIMITS = {"threshold": 60, "op-threshold": 150, "layer-threshold": 150}


class Python(Scenario):
    def setUp(self):
        super().setUp()
        self.write("main.py", PLAIN)
        self.write(".gitignore", "/baselines\n/store\n/bench-report\n/site\n")
        self.write_helper(1)

    def write_helper(self, repeats, result=2.0, folder="."):
        self.write(f"{folder}/helper.py", f"REPEATS, RESULT = {repeats}, {result}")

    def test_without_bench_it_does_one_step_and_says_how_to_use_it(self):
        output = self.call("sh", "-c", COMMAND, env={"PYTHONPATH": str(ROOT / "harness/api/python")})
        self.assertEqual(output.count("noise"), 1)
        self.assertIn("bench run --name NAME --cmd", output)

    def test_a_step_may_use_processes_that_import_the_script_again(self):
        self.write("main.py", "import bench_worker, multiprocessing\ndef prepare():\n    pool = multiprocessing.get_context('forkserver').Pool(1)\n"
                              "    return lambda: pool.apply_async(abs, (-1,)).get(20)\nbench_worker.serve(prepare)\n")
        self.assertEqual(self.case(BENCH, "run", *CASE, "--iterations", 3)["iterations"], 3)

    def test_what_a_generator_yields_and_every_used_gpu_are_waited_for(self):
        self.write("main.py", """import bench_worker, sys, time, types
class Lazy:
    def block_until_ready(self): time.sleep(0.01)
sys.modules["torch.cuda"] = types.SimpleNamespace(is_initialized=lambda: True, device_count=lambda: 3, current_device=lambda: 0,
                                                  memory_reserved=lambda at: at == 1, synchronize=lambda at: time.sleep([0, 0.01][at]))
bench_worker.serve(lambda: lambda: (Lazy() for _ in range(2)))""")
        self.assertGreater(self.case(BENCH, "run", *CASE, "--iterations", 2)["time_to_first_token_ms"], 19)

    def test_an_exception_fails_the_case_with_its_traceback(self):
        self.write_helper("'many'")
        self.assertRegex(self.call(BENCH, "run", *CASE, code=2), r'main\.py", line 12, in step[\s\S]*TypeError')

    def test_the_reference_is_the_baselines_commit(self):
        self.commit_all()
        self.call(BENCH, "baseline", "update", *CASE)
        case = self.case(BENCH, "gate", *CASE, *WIDE)
        self.assertEqual((case["method"], case["turns"], case["outputs"]["verdict"]), ("paired", "shared_core", "same"))
        self.write_helper(8)
        case = self.case(BENCH, "gate", *CASE, *WIDE, code=1)
        self.assertEqual((case["method"], blamed(case)), ("paired", ["second"]))
        self.assertIn("helper.py", " ".join(case["differences"]))
        self.write_helper(1, result=3)
        self.assertEqual(self.case(BENCH, "gate", *CASE, *WIDE)["outputs"]["verdict"], "different")
        self.call(BENCH, "gate", *CASE, *WIDE, "--on-different-outputs", "fail", code=1)

    def test_a_change_that_reaches_both_sides_is_no_pairing(self):
        (self.folder / "helper.py").unlink()
        self.write_helper(1, folder="site")
        self.commit_all()
        shared = {"PYTHONPATH": str(self.folder / "site")}
        self.call(BENCH, "baseline", "update", *CASE, env=shared)
        self.write_helper(20, folder="site")
        case = self.case(BENCH, "gate", *CASE, *WIDE, env=shared, code=1)
        self.assertEqual(case["method"], "stored")
        self.assertRegex(" ".join(case["warnings"]), "helper.py', which is the other side's")

    def test_a_change_that_cannot_be_seen_shows_in_the_references_own_time(self):
        self.write("helper.py", "import subprocess; REPEATS, RESULT = int(subprocess.check_output('cat \"$DATA\"', shell=True)), 0")
        self.commit_all()
        outside = {"DATA": str(self.write("site/data", "1"))}
        self.call(BENCH, "baseline", "update", *CASE, env=outside)
        self.write("site/data", "20")
        self.assertIn("as long as when it was recorded", self.call(BENCH, "gate", *CASE, *WIDE, env=outside, code=1))

    def test_a_slow_record_is_corrected_by_the_wall_clock_alone(self):
        # On a shared core, a step that spins until a deadline has far less own time than it takes.
        self.write("main.py", PLAIN.replace("0.0004", "0.005"))
        self.write("helper.py", "import subprocess; REPEATS, RESULT = int(subprocess.check_output('cat \"$DATA\"', shell=True)), 0")
        self.commit_all()
        outside = {"DATA": str(self.write("site/data", "2"))}
        self.call(BENCH, "baseline", "update", *CASE, env=outside)
        self.write("site/data", "0")
        self.assertIn("machine was slow", self.call(BENCH, "gate", *CASE, *WIDE, env=outside))
        stored = self.case(BENCH, "gate", *CASE, *WIDE, "--method", "stored", env=outside)
        self.assertGreaterEqual(stored["total"]["base_ms"], 5)

    def test_an_installed_package_that_changes_and_keeps_its_version(self):
        (self.folder / "helper.py").unlink()
        self.write_helper(1, folder="site/site-packages")
        self.commit_all()
        shared = {"PYTHONPATH": str(self.folder / "site/site-packages")}
        self.call(BENCH, "baseline", "update", *CASE, env=shared)
        self.write_helper(20, folder="site/site-packages")
        self.assertRegex(self.call(BENCH, "gate", *CASE, *WIDE, env=shared, code=1), r"helper\s+\(package\)")

    def test_a_side_that_runs_the_other_sides_code_is_refused(self):
        for side in ("base", "head"):
            self.write(f"{side}/main.py", PLAIN)
        self.write_helper(1, folder="head/src")
        output = self.call(BENCH, "ab", *CASE, "--base-dir", "base", "--head-dir", "head", env={"PYTHONPATH": str(self.folder / "head/src")}, code=2)
        self.assertIn("head/src/helper.py", output)

    def test_an_input_that_is_drawn_at_import_is_no_difference_in_outputs(self):
        self.write_helper(1, result="__import__('random').random()")
        self.assertEqual(self.case(BENCH, "ab", *CASE, *WIDE)["outputs"]["verdict"], "unchecked")

    def test_nights_pull_requests_and_bisection(self):
        self.write("suite.json", {"cases": [{"name": "mine", "cmd": COMMAND, **LIMITS}]})
        good = self.commit_all()
        flags = ["--suite", "suite.json", "--build", "true"]
        self.call(BENCH, "nightly", *flags, "--store", "store")
        self.call("git", "checkout", "-b", "change")
        self.write_helper(8)
        bad = self.commit_all()
        self.write("notes", "")
        self.commit_all()
        self.call(BENCH, "nightly", *flags, "--store", "store", code=1)
        self.assertEqual(json.loads((self.folder / "bench-report/gate.json").read_text())["cases"][0]["method"], "paired")
        self.assertIn("second", self.call(BENCH, "pull-request", *flags, "--target", "main", code=1))
        self.assertIn(f"{bad} is the first bad commit", self.call(BENCH, "bisect", good, "change", "--build", "true", *CASE, *WIDE))

    def test_a_program_that_only_writes_a_trace_is_paired_run_by_run(self):
        for name, duration in (("base", 100), ("head", 300)):
            self.write(f"{name}.json", [{"name": op, "ph": "X", "ts": 1000 * at, "dur": duration, "pid": 1, "tid": 1} for at, op in enumerate("ab" * 5)])
        sides = ["--base-cmd", 'cp base.json "$BENCH_TRACE"', "--head-cmd", 'cp head.json "$BENCH_TRACE"']
        case = self.case(BENCH, "ab", *sides, code=1)
        self.assertEqual((case["method"], case["turns"]), ("paired", "processes"))
        self.assertIn("one after the other", self.call(BENCH, "ab", *sides, "--verbose", code=1))
        self.write("suite.json", {"cases": [{"name": "traced", "cmd": sides[1]}]})
        self.commit_all()
        self.call(BENCH, "baseline", "update", "--suite", "suite.json")
        shutil.copy(self.folder / "head.json", self.folder / "base.json")
        self.assertEqual(self.case(BENCH, "gate", "--suite", "suite.json", code=1)["method"], "paired")

    @needs_runtimes
    def test_the_package_installs_with_pip_and_works_on_the_oldest_python(self):
        shutil.copytree(ROOT / "harness/api/python", self.folder / "source")
        python = OLDEST / "bin/python"
        self.call(python, "-m", "pip", "install", "--no-index", "--no-build-isolation", "--target", "site", "./source")
        self.assertTrue((self.folder / "site/bench_worker/py.typed").exists())
        self.assertIn("One step took", self.call(python, "main.py", env={"PYTHONPATH": "site"}))
        self.assertEqual(row(self.case(BENCH, "run", "--name", "old", "--cmd", f"'{python}' main.py"), "second")["calls"], 15)


@needs_runtimes
class PyTorch(Scenario):
    def flags(self, line):
        self.write("main.py", TORCH % line)
        return ["--name", "mine", "--cmd", f"'{PYTHON}' main.py"]

    def names(self, line, *flags):
        return {each["name"]: each for each in self.case(BENCH, "run", *self.flags(line), *flags)["layers"]}

    def test_a_slower_module_is_blamed_by_name(self):
        case = self.case(BENCH, "ab", *self.flags("model.eval()"), "--head-env", "REPEATS=8", *WIDE, code=1)
        self.assertEqual((blamed(case), case["outputs"]["verdict"]), (["1.1"], "same"))
        self.assertIn("REPEATS", " ".join(case["differences"]))

    def test_a_training_step_has_backward_rows_and_the_optimiser(self):
        rows = self.names("sgd = torch.optim.SGD(model.parameters(), 1e-4); step = lambda: (model(x).mean().backward(), sgd.step())")
        self.assertLessEqual({"0", "0 (backward)", "(optimizer)", "(outside modules)"}, set(rows))
        self.assertEqual((rows["0"]["op"], rows["0"]["shapes"]), ("Linear", "64x256"))

    def test_torchscript_and_compiled_models_get_their_operators(self):
        for line in ("model = torch.jit.trace(model.eval(), x)", "model = torch.compile(model.eval(), backend='aot_eager')"):
            self.assertRegex(" ".join(each["op"] for each in self.names(line).values()), "aten::(linear|addmm).*aten::(linear|addmm)")


class Native(Scenario):
    def test_the_program_and_its_libraries_are_kept(self):
        self.build_delay_library(1, "lib")
        self.call("c++", "-O1", f"-I{ROOT}/harness/api/include", ROOT / "tests/support/serving_main.cpp", BUILD / "libbench_profiler.a",
                  BUILD / "libbench_standalone.a", "-pthread", "-Llib", "-ldelay", "-Wl,-rpath,$ORIGIN/lib", "-o", "program")
        self.assertIn("bench run --name NAME", self.call("./program"))
        flags = ["--name", "mine", "--cmd", "./program"]
        self.call(BENCH, "baseline", "update", *flags, "--budget", 300)
        self.build_delay_library(12, "lib")
        case = self.case(BENCH, "gate", *flags, *WIDE, code=1)
        self.assertEqual((case["method"], case["outputs"]["verdict"]), ("paired", "same"))
        self.assertEqual(set(blamed(case)) & {"own", "helper"}, {"helper"})
        self.build_delay_library(-1, "lib")
        self.assertIn("repeats is negative", self.call(BENCH, "gate", *flags, code=2))
