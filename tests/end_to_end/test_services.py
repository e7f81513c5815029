"""Requests, tails and streams, in other forms than the shared cases have."""

import sys

from onnx_writer import floats, model, node
from scenario import BENCH, BUILD, NEWEST, ROOT, WIDE, Scenario, needs_runtimes, row


class Services(Scenario):
    def program(self, text):
        self.write("p.py", "import asyncio, bench_worker, itertools, sys, time\nN = float(sys.argv[1])\ncalls = itertools.count(1)\n" + text)

    def ab(self, base, head, *flags, **options):
        return self.case(BENCH, "ab", "--base-cmd", f"'{sys.executable}' p.py {base}", "--head-cmd", f"'{sys.executable}' p.py {head}", *flags, **options)

    def run_program(self, *flags):
        return self.case(BENCH, "run", "--name", "p", "--cmd", f"'{sys.executable}' p.py 0", *flags)

    def test_the_layer_and_the_function_of_the_slow_requests_are_named(self):
        self.program("""
def flush(): time.sleep(N * (next(calls) % 20 == 0))
def step():
    with bench_worker.span("model"): time.sleep(0.001)
    with bench_worker.span("log"): flush()
bench_worker.serve(lambda: step)""")
        case = self.ab(0, 0.03, *WIDE, "--tail-threshold", 100, "--html", "r.html", code=1)
        self.assertIn("in log", " ".join(case["tail"]["causes"]))
        self.assertEqual(case["tail"]["functions"][0]["name"], "flush")
        self.assertEqual([each["percent"] for each in case["percentiles"]], [50, 90, 99])
        self.assertIn("Distribution of the times", (self.folder / "r.html").read_text())

    def test_memory_that_grows_with_the_calls_is_named(self):
        self.program("kept = []\nbench_worker.serve(lambda: lambda: time.sleep(0.001) or kept.append(b'x' * int(N)))")
        case = self.ab(1, 50000, *WIDE, "--requests", 1000)
        self.assertIn("memory grows with the calls", " ".join(case["differences"]))
        self.assertGreaterEqual(case["longest_round"], 1000)

    def test_a_future_is_waited_for_and_work_that_is_left_behind_is_warned_of(self):
        start = "from concurrent.futures import ThreadPoolExecutor\npool = ThreadPoolExecutor(1)\nbench_worker.serve(lambda: lambda: %s)"
        self.program(start % "{'answer': pool.submit(time.sleep, 0.01)}")
        self.assertGreater(self.run_program()["iteration"]["min_ms"], 10)
        self.program(start % "pool.submit(sum, range(3000000)) and None")
        self.assertIn("work goes on", " ".join(self.run_program("--iterations", 1)["warnings"]))

    def test_an_asynchronous_stream_has_prefill_and_decode_rows(self):
        self.program("""
async def step():
    for token in range(4):
        with bench_worker.span("model"): await asyncio.sleep(0.002 if token else 0.02)
        yield token
bench_worker.serve(lambda: step)""")
        case = self.run_program("--iterations", 3, "--concurrency", 2)
        self.assertEqual((row(case, "model (prefill)")["calls"], row(case, "model (decode)")["calls"]), (3, 9))
        self.assertGreater(case["time_to_first_token_ms"], 20)
        self.assertLess(case["tokens_per_second"], 1 / 0.002)

    def test_a_traceback_survives_a_file_name_that_is_not_utf_8(self):
        self.program("def step(): raise ValueError('cannot read caf\\udce9.txt')\nbench_worker.serve(lambda: step)")
        self.assertIn("in step", self.call(BENCH, "run", "--name", "p", "--cmd", f"'{sys.executable}' p.py 0", code=2))

    def test_a_new_lock_in_cpp_shows_under_concurrency(self):
        self.write("p.cpp", """#include <bench/profiler.hpp>
#include <mutex>
#include <unistd.h>
int main(int count, char**) {
  std::mutex lock;
  return bench::profiler::serve([&] { auto held = count > 1 ? std::unique_lock(lock) : std::unique_lock<std::mutex>(); usleep(2000); });
}""")
        self.call("c++", f"-I{ROOT}/harness/api/include", "p.cpp", BUILD / "libbench_profiler.a", BUILD / "libbench_standalone.a", "-pthread")
        case = self.case(BENCH, "ab", "--base-cmd", "./a.out", "--head-cmd", "./a.out lock", *WIDE, "--concurrency", 4, code=1)
        self.assertEqual(case["throughput"]["verdict"], "slower")

    @needs_runtimes
    def test_a_model_takes_a_folder_of_samples_and_several_at_once(self):
        weights = [floats("w", [64, 64], [1e-40] + [1] * 4095)]
        (self.folder / "m.onnx").write_bytes(model([node("MatMul", "x,w", "y", "product")], {"x": ["rows", 64]}, initializers=weights, opset=17))
        (self.folder / "samples").mkdir()
        for rows in (1, 2, 2000):
            (self.folder / f"samples/{rows}.pb").write_bytes(floats("x", [rows, 64], [1] * (64 * rows)))
        flags = ["--model", "m.onnx", "--backend", "onnxruntime", "--runtime", NEWEST, "--input", "samples"]
        times = self.case(BENCH, "run", *flags, "--iterations", 30)["iteration"]
        self.assertGreater(times["p90_ms"], 4 * times["median_ms"])
        case = self.case(BENCH, "ab", *flags, "--concurrency", 2, "--threshold", 500, "--fail-on", "total", "--out", "r.json")
        self.assertIn('"denormal_weights"', (self.folder / "r.json").read_text())
        self.assertGreater(case["throughput"]["ratio"], 0)
        self.assertIn("holds no samples", self.call(BENCH, "run", *flags[:-1], ".", code=2))

    def test_the_built_in_language_models_use_the_same_names(self):
        case = self.case(BENCH, "run", "--net", "llama_prefill", "--sequence", 2, "--iterations", 1)
        self.assertEqual(case["time_to_first_token_ms"], case["iteration"]["median_ms"])
