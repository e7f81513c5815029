#include "harness/runtimes/openvino/counters.hpp"

#include <algorithm>

namespace bench::openvino {
namespace {

// The time outside the nodes is spread evenly around them.
void place_spans(Iteration& iteration) {
  int64_t rest = iteration.duration;
  for (const Span& span : iteration.spans) rest -= span.duration;
  const int64_t gap = std::max<int64_t>(rest, 0) / (std::ssize(iteration.spans) + 1);
  int64_t next = iteration.start + gap;
  for (Span& span : iteration.spans) {
    span.start = next;
    span.self = span.duration;
    next += span.duration + gap;
  }
  iteration.duration -= std::min<int64_t>(rest, 0);
}

}  // namespace

int64_t RunningSum::advance(int64_t runs, int64_t mean_us) {
  least_mean_us_ = std::min(least_mean_us_, mean_us);
  // Of the sums that give this mean, take the one that is nearest to undisturbed runs.
  const int64_t expected = sum_us_ + ((runs - runs_) * least_mean_us_);
  const int64_t sum =
      std::max(std::clamp(expected, runs * mean_us, (runs * mean_us) + runs - 1), sum_us_);
  runs_ = runs;
  return sum - std::exchange(sum_us_, sum);
}

void lay_out(Iteration& iteration, const std::vector<std::pair<int64_t, int64_t>>& waits) {
  place_spans(iteration);
  const std::vector<Span> by_wall_clock = iteration.spans;
  for (const auto& wait : waits) {
    const int64_t length = wait.second - std::max(wait.first, iteration.start);
    const auto overlap = [&](const Span& span) {
      return std::min(span.start + span.duration, wait.second) - std::max(span.start, wait.first);
    };
    iteration.duration -= length;
    const auto struck = std::ranges::max_element(by_wall_clock, {}, overlap);
    // One that fell between the nodes overlaps only spans that are too short to have held it.
    if (struck == by_wall_clock.end() || 10 * struck->duration < 9 * length) continue;
    int64_t& duration =
        iteration.spans[static_cast<size_t>(struck - by_wall_clock.begin())].duration;
    duration = std::max<int64_t>(duration - length, 0);
  }
  place_spans(iteration);
}

}  // namespace bench::openvino
