#include "harness/engine/profiler.hpp"

#include "harness/system/clock.hpp"

namespace bench {

void profile_iteration(Executor& executor, std::span<int64_t> stamps,
                       std::span<const double> delays) {
  profile_steps(executor, 0, executor.step_count(), stamps, delays);
}

void profile_steps(Executor& executor, size_t first, size_t end, std::span<int64_t> stamps,
                   std::span<const double> delays, OwnClock* clock) {
  int64_t start = restarted_ns(clock);
  if (first == 0) stamps[0] = start;
  for (size_t step = first; step < end; ++step) {
    executor.run_step(step);
    int64_t stop = now_ns(clock);
    if (!delays.empty()) {
      const int64_t until =
          stop + static_cast<int64_t>(static_cast<double>(stop - start) * delays[step]);
      for (; stop < until; stop = now_ns(clock)) {
        for (const int64_t pause_end = now_ns() + until - stop; now_ns() < pause_end;) {
        }
      }
    }
    stamps[step + 1] = stamps[step] + stop - start;
    start = stop;
  }
}

Iteration iteration_from_stamps(std::span<const int64_t> stamps) {
  Iteration iteration{stamps.front(), stamps.back() - stamps.front(), {}};
  iteration.spans.reserve(stamps.size() - 1);
  for (uint32_t row = 0; row + 1 < stamps.size(); ++row) {
    const int64_t took = stamps[row + 1] - stamps[row];
    iteration.spans.push_back({row, 0, stamps[row], took, took});
  }
  return iteration;
}

}  // namespace bench
