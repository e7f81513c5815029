#include "harness/runtimes/programs/sized_loops.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/parsing.hpp"

namespace bench {
namespace {

constexpr std::string_view kUseFixedWork =
    "Time a program that does a fixed amount of that work, or pass the code to "
    "bench_worker.serve or bench::profiler::serve. If this command's loops are fixed already, send "
    "its output to /dev/null.";
constexpr std::string_view kReachPytest =
    "bench runs such a suite itself, if its variables PYTEST_PLUGINS, PYTHONPATH and BENCH_* reach "
    "pytest. Let --cmd run pytest directly, or pass them on.";
constexpr std::string_view kReachGoogleBenchmark =
    "bench runs such a suite itself, if its variables BENCHMARK_* reach the program and no script "
    "gives that --benchmark_out. Let --cmd run such programs directly, and one after another.";

struct HarnessTable {
  std::string_view harness;
  // What one of its lines holds, in this order.
  std::array<std::string_view, 3> marks;
  std::string_view remedy = kUseFixedWork;
  bool is_printed_once = false;
};

constexpr std::array kHarnessTables = {
    HarnessTable{"pytest-benchmark", {"Name (time in ", "s)"}, kReachPytest},
    HarnessTable{"pytest-codspeed", {"Benchmark", "Time (best)", "Rel. StdDev"}, kReachPytest},
    HarnessTable{"Google Benchmark", {"Benchmark ", " CPU ", " Iterations"}, kReachGoogleBenchmark},
    HarnessTable{"Google Benchmark", {"Run on (", " MHz CPU "}, kReachGoogleBenchmark, true},
    HarnessTable{"criterion", {"time:   ["}},
    HarnessTable{"Rust's libtest", {"bench:", " ns/iter (+/- "}},
    HarnessTable{"divan", {"fastest", "│ slowest", "│ median"}},
    HarnessTable{"Catch2", {"benchmark name ", " samples ", " iterations "}},
    HarnessTable{"Catch2", {"<BenchmarkResults "}},
    HarnessTable{"nanobench", {" ns/", "/s |", " err% |"}},
    HarnessTable{"asv", {"· Running ", " total benchmarks"}},
    HarnessTable{"asv", {"%] ·· Benchmarking "}},
    HarnessTable{"pyperf", {"Mean +- std dev: "}},
    HarnessTable{"timeit", {" loop", ", best of ", " per loop"}},
    HarnessTable{"torch.utils.benchmark", {" measurement", " runs per measurement, "}},
    HarnessTable{"Go's testing package", {"Benchmark", "\t", " ns/op"}},
    HarnessTable{"JMH", {"Benchmark ", " Mode ", " Score "}},
    HarnessTable{"BenchmarkDotNet", {"BenchmarkDotNet v"}},
    HarnessTable{"Benchmark.js", {" ops/sec ±", " sampled)"}},
    HarnessTable{"hyperfine", {"Time (", "mean", " ± "}}};

bool has_marks(std::string_view line, const HarnessTable& table) {
  size_t at = 0;
  for (const std::string_view mark : table.marks) {
    at = line.find(mark, at);
    if (at == std::string_view::npos) return false;
    at += mark.size();
  }
  return true;
}

}  // namespace

std::string fault_of_sized_loops(const std::string& printed, size_t own_programs) {
  const bool has_own = own_programs > 0;
  if (!has_own && printed.find("Failed to match any benchmarks against regex") != std::string::npos)
    return "has no benchmark that matches its filter. --benchmark_list_tests shows their names.";
  for (const std::string& line : split(printed, '\n')) {
    for (const HarnessTable& table : kHarnessTables) {
      if (!has_marks(line, table)) continue;
      // A program prints its heading again whenever its counters change.
      if (has_own && table.remedy == kReachGoogleBenchmark &&
          (!table.is_printed_once || own_programs-- > 0))
        continue;
      return fmt::format(
          "prints a table of {}, which sizes its own loops, so the time of the whole command "
          "would hide a slowdown. {}",
          table.harness, table.remedy);
    }
  }
  return {};
}

}  // namespace bench
