// What bench reads from, and changes in, the commands of other harnesses.

#include <gmock/gmock.h>

#include "harness/runtimes/google_benchmark/launch.hpp"
#include "harness/runtimes/google_benchmark/report_stream.hpp"
#include "harness/runtimes/programs/sized_loops.hpp"
#include "tests/support/samples.hpp"

namespace bench::test {
namespace {

using gbench::ReportStream;

constexpr std::string_view kReport = R"({
  "benchmarks": [
    {
      "name": "wait/1",
      "run_name": "wait/1",
      "repetitions": 1,
      "iterations": 10,
      "real_time": 3.0e+00,
      "cpu_time": 1.0e-02,
      "time_unit": "ms",
      "run_name": NaN
    }
  ]
}
)";

std::vector<Json> reported_rows() {
  ReportStream stream;
  for (size_t at = 0; at < kReport.size(); ++at) stream.add(kReport.substr(at, 1));
  stream.next();
  return stream.next().value_or(ReportStream::Part()).rows;
}

TEST(GoogleBenchmark, AReportIsReadAsItComesWhateverItsCounters) {
  const BenchmarkRun run = gbench::run_of(reported_rows(), false, 0);
  EXPECT_EQ(run.name, "wait/1");
  EXPECT_EQ(run.family, "wait");
  EXPECT_THAT(run.wall_ns, testing::ElementsAre(3e6));
}

TEST(GoogleBenchmark, AWaitForACoreBetweenLoopsTakesNothingOffASleep) {
  EXPECT_THAT(gbench::run_of(reported_rows(), true, 400).own_ns, testing::ElementsAre(3e6));
}

TEST(GoogleBenchmark, TwoProgramsAtOnceAreRefused) {
  EXPECT_THAT(error_of([] { ReportStream().add("  \"benchmarks\": [\n  \"benchmarks\": [\n"); }),
              testing::HasSubstr("one after another"));
}

TEST(GoogleBenchmark, TheCommandsFilterHoldsUntilBenchmarksAreNamed) {
  Launch launch{{"sh", "-c", "./suite --benchmark_filter='a b' --benchmark_min_time=9"}};
  gbench::give_order({}, launch);
  EXPECT_THAT(launch.command.back(), testing::HasSubstr("--benchmark_filter='a b'"));
  EXPECT_THAT(launch.command.back(), testing::Not(testing::HasSubstr("min_time")));
  gbench::give_order({.names = {"f<int*>/(1)"}}, launch);
  EXPECT_THAT(launch.command.back(), testing::Not(testing::HasSubstr("filter")));
  EXPECT_EQ(launch.variables["BENCHMARK_FILTER"], R"(^(f<int\*>/\(1\))$)");
}

TEST(SizedLoops, OnlyTheTablesOfProgramsThatBenchRanAreAllowed) {
  const std::string own = "Run on (2 X 2700 MHz CPU s)\nBenchmark   Time   CPU   Iterations\n";
  EXPECT_EQ(fault_of_sized_loops(own, 1), "");
  EXPECT_NE(fault_of_sized_loops(own), "");
  EXPECT_NE(fault_of_sized_loops(own + own, 1), "");
  EXPECT_THAT(fault_of_sized_loops(own + "fib  time:   [1 ns 2 ns 3 ns]", 1),
              testing::HasSubstr("criterion"));
}

}  // namespace
}  // namespace bench::test
