// What profiling costs, in turns with not profiling. Prints a name, a figure and its target per
// line.

#include <fmt/format.h>

#include "baselines/model/statistics.hpp"
#include "harness/api/include/bench/profiler.hpp"
#include "harness/engine/profiler.hpp"
#include "harness/runtimes/engine/workload.hpp"
#include "harness/system/clock.hpp"
#include "tests/support/samples.hpp"

namespace {

using namespace bench;

double ratio_in_turns(int turns, const std::function<void()>& ours,
                      const std::function<void()>& theirs) {
  std::vector<double> ratios;
  for (int turn = 0; turn < turns; ++turn) {
    std::array<double, 2> seconds{};
    for (const bool is_ours : {turn % 2 == 0, turn % 2 != 0}) {
      const Stopwatch watch;
      is_ours ? ours() : theirs();
      seconds[is_ours ? 0 : 1] = watch.seconds();
    }
    ratios.push_back(seconds[0] / seconds[1]);
  }
  return median(ratios);
}

}  // namespace

int main() {
  for (const auto& [net, turns] : {std::pair("resnet", 60), std::pair("mobilenet_v2", 400)}) {
    for (const char* threads : {"1", "2"}) {
      Workload workload(test::spec_of({{"net", net}, {"threads", threads}}), built_in_registry());
      Executor& executor = workload.executor();
      std::vector<int64_t> stamps(executor.step_count() + 1);
      const double ratio = ratio_in_turns(
          turns, [&] { profile_iteration(executor, stamps); }, [&] { executor.run_all(); });
      fmt::print("the profiler's cost in %, {}, {} thread(s)\t{}\t0.5\n", net, threads,
                 100 * (ratio - 1));
    }
  }
  constexpr int kEvents = 10'000;
  profiler::start();
  const auto events = [] {
    for (int i = 0; i < kEvents; ++i) const profiler::Scope scope("Convolution");
  };
  const auto clock_reads = [] {
    for (int i = 0; i < 2 * kEvents; ++i) now_ns();
  };
  fmt::print("a scoped event over two clock reads\t{}\t3\n",
             ratio_in_turns(100, events, clock_reads));
}
