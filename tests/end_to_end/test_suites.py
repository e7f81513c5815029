"""Suites of Google Benchmark and pytest, run as they are."""

from scenario import BENCH, OLDEST, PYTHON, WIDE, Scenario, blamed, needs_runtimes, needs_shared, row

PROGRAM = """
#include <benchmark/benchmark.h>
#include <unistd.h>
#include <cstdlib>
#include <string>

int times(const std::string& name) { return getenv("SLOWER") && name == getenv("SLOWER") ? 6 : 1; }
[[gnu::noinline]] void count_up(int count) { for (int at = 0; at < count; ++at) benchmark::DoNotOptimize(at); }

template <typename T> void typed(benchmark::State& state) {
  for (auto _ : state) count_up(state.range(0) * times("typed"));
  state.counters["name"] = 1;
}
BENCHMARK_TEMPLATE(typed, int)->Arg(20000)->Repetitions(2);

struct Table : benchmark::Fixture {};
BENCHMARK_F(Table, paused)(benchmark::State& state) {
  for (auto _ : state) {
    state.PauseTiming();
    count_up(100000 * times("paused"));
    state.ResumeTiming();
    count_up(100000);
  }
}

void manual(benchmark::State& state) { for (auto _ : state) state.SetIterationTime(1e-3 * times("manual")); }
BENCHMARK(manual)->UseManualTime();

int main(int argc, char** argv) {
  if (getenv("EXTRA")) benchmark::RegisterBenchmark("extra", [](benchmark::State& state) { for (auto _ : state) count_up(1000); });
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
"""
TYPED, MANUAL = "typed<int>/20000/repeats:2", "manual/manual_time"

TESTS = """
import os, pytest

def work(name):
    return sum(range(5000 * (6 if os.environ.get("SLOWER") == name else 1)))

class TestGroup:
    @pytest.mark.parametrize("name", ["a", "b c"])
    def test_sum(self, benchmark, name, tmp_path):
        assert benchmark(work, name) > 0

def test_plain():
    assert False
"""

ODD_TESTS = """
def test_late(request):
    request.getfixturevalue("benchmark")(work, "late")

def test_token(benchmark):
    token = benchmark(os.environ.get, "API_TOKEN") if "SLOWER" in os.environ else benchmark(str)
    assert token == ""
"""

MODEL = """
import os, torch

def test_model(benchmark):
    hidden = 2048 if os.environ.get("SLOWER") else 64
    model = torch.nn.Sequential(torch.nn.Linear(64, 64), torch.nn.Sequential(torch.nn.Linear(64, hidden), torch.nn.Linear(hidden, 64)))
    benchmark(model, torch.rand(64, 64))
"""


class Suites(Scenario):
    def compare(self, command, head, *more, base="A=1", **options):
        return self.case(BENCH, "ab", "--base-cmd", f"{base} {command}", "--head-cmd", f"{head} {command}", *WIDE, *more, **options)


class GoogleBenchmark(Suites):
    def setUp(self):
        super().setUp()
        self.write("suite.cpp", PROGRAM)
        self.call("c++", "-O1", "suite.cpp", "-o", "suite", "-lbenchmark")

    def test_each_benchmark_is_judged_by_its_own_clock(self):
        case = self.compare("./suite --benchmark_min_time=9 --benchmark_out=mine.json", "SLOWER=typed", code=1)
        self.assertEqual(blamed(case), [TYPED])
        self.assertIn("count_up", row(case, TYPED)["functions"][0]["name"])
        self.assertEqual(blamed(self.compare("./suite", "SLOWER=manual", code=1)), [MANUAL])
        self.compare("./suite", "SLOWER=paused", code=0)

    def test_a_new_benchmark_is_listed_and_one_that_vanishes_is_no_pass(self):
        self.assertEqual(row(self.compare("./suite", "EXTRA=1", code=0), "extra")["verdict"], "added")
        case = self.compare("./suite", "A=1", "--on-inconclusive", "warn", base="EXTRA=1", code=(0, 3))
        self.assertEqual((case["verdict"], case["doubt"]), ("inconclusive", "coverage"))

    def test_nights_hold_each_benchmark_to_its_limit_and_bisection_finds_the_commit(self):
        suite = {"build": "cp '" + str(self.folder / "suite") + "' built", "defaults": {"threshold": 60},
                 "cases": [{"name": "ops", "cmd": "SLOWER=$(cat slower) ./built", "limits": [{"layer": "manual*", "threshold": 900}]}]}
        self.write("bench.json", suite)
        self.write(".gitignore", "built\nsuite\nstore\nreport\n")
        commits = []
        for slower in ("none", "manual", "typed", "typed\n"):
            self.write("slower", slower)
            commits.append(self.commit_all())
            self.call("cp", "suite", "built")
            if slower == "none":
                self.call(BENCH, "baseline", "update", "--store", "store")
            if slower == "manual":
                self.call(BENCH, "gate", "--store", "store")
        self.assertEqual(blamed(self.case(BENCH, "gate", "--store", "store", code=1)), [TYPED])
        self.assertIn(commits[2][:7], self.call(BENCH, "bisect", commits[0], commits[3], code=(0, 1)))

    def test_a_benchmark_that_is_gone_pays_for_no_other(self):
        case = self.compare("./suite", "SLOWER=typed BENCHMARK_FILTER=typed", code=1)
        self.assertEqual(row(case, TYPED)["limit"], 0.6)

    def test_a_program_that_bench_does_not_reach_is_an_error(self):
        self.write("both.sh", "./suite --benchmark_filter=typed; ./suite --benchmark_filter=manual --benchmark_out=mine.json")
        self.assertIn("--benchmark_out", self.compare("sh both.sh", "SLOWER=manual", code=2)["reason"])

    def test_selftest_plants_a_slowdown_in_a_command(self):
        self.call(BENCH, "selftest", "--name", "ops", "--cmd", "./suite", "--trials", 1, "--method", "paired", "--plant", "layer", "--slowdown", 500, *WIDE[:2])
        self.assertRegex(self.out, r"layer \+500% +1 +0 +0 +1 +1")

    def test_the_table_of_a_harness_that_sizes_its_loops_is_never_passed(self):
        self.call(BENCH, "ab", "--base-cmd", "echo 'fib  time:   [1 ns 2 ns 3 ns]'", "--head-cmd", "echo 'fib  time:   [4 ns 5 ns 6 ns]'", code=2)
        self.assertIn("criterion", self.out + self.err)


@needs_runtimes
class Pytest(Suites):
    def test_either_plug_in_gives_benchmarks_and_their_functions(self):
        self.write("test_it.py", TESTS)
        for flags in ("-p no:codspeed -n 2 --benchmark-skip --benchmark-only", "--codspeed"):
            with self.subTest(flags):
                case = self.compare(f"PYTHONPATH=src {OLDEST}/bin/python -m pytest {flags}", "SLOWER=a", code=1)
                self.assertEqual(len(case["layers"]), 2)
                self.assertEqual(blamed(case), ["test_it.py::TestGroup::test_sum[a]"])
                self.assertIn("work", row(case, blamed(case)[0])["functions"][0]["name"])

    def test_a_failed_assertion_hides_no_slowdown_and_shows_no_part_of_a_secret(self):
        self.write("test_it.py", TESTS + ODD_TESTS)
        token = "zq8SeCrEt77abcdefXY12mnopQRST9876uvwxyzABCD5555"
        command = f"{OLDEST}/bin/python -m pytest"
        case = self.compare(command, "SLOWER=late", code=1, env={"API_TOKEN": token})
        self.assertEqual(blamed(case), ["test_it.py::test_late"])
        self.assertIn("test_token", self.out)
        for part in (token[:8], token[-8:]):
            self.assertNotIn(part, self.out + self.err)

    def test_a_model_inside_gets_its_modules(self):
        self.write("test_it.py", MODEL)
        printed = self.call(BENCH, "ab", "--base-cmd", f"{PYTHON} -m pytest", "--head-cmd", f"SLOWER=1 {PYTHON} -m pytest", *WIDE, code=1)
        self.assertRegex(" ".join(printed.split()), r"test_model: .* 1\.[01] \(\+")

    @needs_shared
    def test_shared_cases(self):
        self.run_shared_cases("suites.py", left_out=("one_benchmark_of_forty_is_six_percent_slower", "one_test_of_twelve_is_a_tenth_slower"))
