"""Nights, pull requests and bisections on a small repository whose one source file says how slow a layer is."""

import json
import shutil

from scenario import BENCH, CORES, FAULTY, FIXTURES, STACK, WIDE, Scenario

# With -g, a build in another folder differs in its bytes, as real ones do.
BUILD = f"mkdir -p build && cp '{FAULTY}' build/bench && cc -g -shared -Wl,-soname,libdelay.so -o build/libdelay.so delay.c"
CASE = {"net": "stack", "threshold": 60, "op-threshold": 150, "layer-threshold": 150}
MODEL = {**{key: value for key, value in CASE.items() if key != "net"}, "model": "m.json", "shape": "1x3x64x64"}
PULL_REQUEST = [BENCH, "pull-request", "--suite", "suite.json", "--build", BUILD, "--target", "main"]
WAIVER = {"case": "stack", "layers": ["conv2"], "max-ratio": 9, "reason": "exact rounding"}


class Repository(Scenario):
    def setUp(self):
        super().setUp()
        self.call("git", "init", "-b", "main")
        self.write(".gitignore", "/build\n/store\n/bench-report\n")

    def commit(self, repeats, waivers=(), case=CASE):
        self.write("delay.c", f"int repeats = {repeats};")
        self.write("suite.json", {"cases": [case], "waivers": list(waivers)})
        self.call("git", "add", "--all")
        self.call("git", "-c", "user.name=test", "-c", "user.email=test@invalid", "commit", "--allow-empty", "-m", f"repeats {repeats}")
        return self.call("git", "rev-parse", "HEAD").strip()

    def summary(self):
        return (self.folder / "bench-report/summary.md").read_text()

    def night(self, *before, flags=(), code=0):
        return self.call(*before, BENCH, "nightly", "--suite", "suite.json", "--build", BUILD, "--store", "store", *flags, code=code)

    def test_five_nights(self):
        self.commit(1)
        self.assertIn("stored a baseline", self.night())
        self.assertIn("stack: BASELINE RECORDED", self.summary())
        self.assertIn("BASELINE RECORDED", (self.folder / "bench-report/report.html").read_text())
        self.assertNotIn("stored a baseline", self.night())
        self.assertIn("PASS", self.summary())

        self.commit(5)
        self.night(code=1)
        self.assertIn("conv2", self.summary())

        self.commit(5, [WAIVER])
        self.assertIn("stored a baseline", self.night())
        self.assertIn("Waived: exact rounding", self.summary())

        self.commit(5, [WAIVER])
        shutil.rmtree(self.folder / "store/builds")
        self.assertIn("rebuilding it", self.night("taskset", "-c", CORES[0]))
        case = json.loads((self.folder / "bench-report/gate.json").read_text())["cases"][0]
        self.assertEqual((case["method"], case["verdict"]), ("paired", "pass"))
        self.assertIn("rebuilt from its commit", " ".join(case["warnings"]))

        # The waiver is spent, and does not excuse the same slowdown again.
        self.commit(25, [WAIVER])
        self.assertIn("is spent", self.night(code=1))
        self.commit(25, [{**WAIVER, "max-ratio": 20}])
        self.night()

    def write_model(self, filters):
        self.write("m.json", (FIXTURES / "blocks-symbol.json").read_text().replace('"8"', f'"{filters}"'))

    def test_a_lost_build_is_not_rebuilt_around_todays_model(self):
        self.write_model(8)
        self.write(".git/info/exclude", "m.json")
        self.commit(1, case={**MODEL, "model": str(self.folder / "m.json")})
        self.night()
        self.write_model(128)
        shutil.rmtree(self.folder / "store/builds")
        self.assertIn("not the model that the baseline was made with", self.night(code=1))

    def test_a_pull_request_and_a_bisection_run_each_commits_own_model(self):
        self.write_model(8)
        good = self.commit(1, case=MODEL)
        self.call("git", "checkout", "-b", "change")
        self.write_model(128)
        bad = self.commit(1, case=MODEL)
        self.commit(1, case=MODEL)
        self.assertIn("the model file changed", self.call(*PULL_REQUEST, code=1))
        command = self.summary().split("```sh\n")[1].split("\n")[0]
        self.call("sh", "-c", f'bench() {{ "{FAULTY}" "$@"; }}; ' + command, code=1)
        self.assertIn(f"{bad} is the first bad commit", self.call(BENCH, "bisect", good, "change", "--build", BUILD, "--suite", "suite.json"))

    def test_a_pull_request_that_moves_a_model_keeps_its_case(self):
        self.write_model(8)
        self.write("suite.json", {"cases": [{**MODEL, "name": "ours"}, CASE]})
        self.commit_all()
        self.call("git", "checkout", "-b", "change")
        moved = self.write("new/other.json", (self.folder / "m.json").read_text())
        self.commit(1, case={**MODEL, "name": "ours", "model": "new/other.json"})
        command = [FAULTY, "pull-request", "--suite", "suite.json"]
        self.assertIn("this built-in network", self.call(*command))
        # The old file stays, and must not be what is measured.
        moved.write_text(moved.read_text().replace('"8"', '"128"'))
        self.call(*command, code=1)
        (self.folder / "m.json").unlink()
        self.assertIn("FAIL  ours,shape=1x3x64x64", self.call(*command, code=1))

    def test_three_nights_without_a_verdict_fail(self):
        self.commit(1, case={**CASE, "budget": 0.001})
        self.assertIn("BASELINE RECORDED", self.night())
        for _ in range(2):
            self.assertIn("has no verdict", self.night(flags=["--on-inconclusive", "warn"]))
        self.assertIn("3 runs in a row", self.night(flags=["--on-inconclusive", "warn"], code=3))

    def test_a_pull_request_is_held_to_the_merge_bases_thresholds_unless_it_adds_a_waiver(self):
        old = {**WAIVER, "reason": "long ago"}
        self.commit(1, [old])
        self.call("git", "checkout", "-b", "change")
        self.commit(5, [old], {"net": "stack", "threshold": 900, "fail-on": "total"})
        self.call(*PULL_REQUEST, code=1)
        self.commit(5, [{**WAIVER, "expires": "2020-01-01"}])
        self.assertIn("expired", self.call(*PULL_REQUEST, code=1))
        self.commit(5, [old, WAIVER])
        self.call(*PULL_REQUEST)
        self.assertIn("exact rounding", self.summary())
        self.assertFalse((self.folder / "baselines").exists())

    def test_bisection_finds_the_planted_commit_past_one_that_does_not_build(self):
        commits = [self.commit(repeats) for repeats in (1, 1, 1, "no C", 1, 5, 5, 5)]
        for mode in ([], ["--lib-dir", "build"]):
            output = self.call(FAULTY, "bisect", commits[0], "main", "--build", BUILD, *mode, *STACK, *WIDE)
            self.assertIn(f"{commits[5]} is the first bad commit", output)
        self.assertEqual(self.call("git", "status", "--short", "--branch"), "## main\n")
        for bad, flags, words in ((1, [], "nothing to look for"), (3, [], "BAD does not build"), (5, ["--budget", "soon"], "could not compare"),
                                  (5, ["--lib-dir", "nowhere"], "no shared library in nowhere")):
            self.assertIn(words, self.call(BENCH, "bisect", commits[0], commits[bad], "--build", BUILD, *STACK, *WIDE, *flags, code=2))
