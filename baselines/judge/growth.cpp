#include "baselines/judge/growth.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "baselines/model/statistics.hpp"

namespace bench {
namespace {

// The medians of a round's first and last quarters.
std::pair<double, double> ends_of(const std::vector<double>& times) {
  const auto quarter = std::ssize(times) / 4;
  return {std::max(median({times.begin(), times.begin() + quarter}), kLeastTime),
          median({times.end() - quarter, times.end()})};
}

// How much more the peak was in one round than in another, as a fraction.
double memory_growth(const Samples& side, size_t shortest, size_t longest) {
  const auto peaks = side.metrics.find(kPeakMemoryMetric);
  if (peaks == side.metrics.end() || peaks->second.size() != side.round_count()) return 0;
  return (peaks->second[longest] / peaks->second[shortest]) - 1;
}

}  // namespace

std::vector<Cause> growth_causes(const Samples& base, const Samples& head, const Change& total) {
  constexpr size_t kFewestCalls = 60;
  constexpr double kLeastGrowth = 0.1;
  const auto [least, most] = std::ranges::minmax_element(
      head.total, {}, [](const RoundTimes& round) { return round.values.size(); });
  const auto shortest = static_cast<size_t>(least - head.total.begin());
  const auto longest = static_cast<size_t>(most - head.total.begin());
  std::vector<Cause> causes;
  if (most->values.size() < kFewestCalls || base.round_count() != head.round_count()) return causes;
  const std::string calls = std::to_string(most->values.size());
  // Requests may differ in length, but both sides got the same one each time.
  const std::vector<double>& before = base.total[longest].values;
  std::vector<double> ratios(std::min(before.size(), most->values.size()));
  for (size_t at = 0; at < ratios.size(); ++at)
    ratios[at] = most->values[at] / std::max(before[at], kLeastTime);
  if (ratios.size() < kFewestCalls) return causes;
  const auto [early_ratio, late_ratio] = ends_of(ratios);
  const auto [early, late] = ends_of(most->values);
  if (total.ratio > 1 + total.limit &&
      std::min(late / early, late_ratio / early_ratio) > 1 + kLeastGrowth)
    causes.push_back({Cause::Kind::time_grows, calls, fmt::format("{:.3f}", to_ms(early)),
                      fmt::format("{:.3f}", to_ms(late))});
  if (memory_growth(head, shortest, longest) >
      kLeastGrowth + std::max(memory_growth(base, shortest, longest), 0.0)) {
    const std::vector<double>& peaks = head.metrics.at(kPeakMemoryMetric);
    causes.push_back({Cause::Kind::memory_grows, calls,
                      fmt::format("{:.0f}", peaks[shortest] / 1e6),
                      fmt::format("{:.0f}", peaks[longest] / 1e6)});
  }
  return causes;
}

Reason gain_on_repeats(const Diff& found) {
  constexpr double kMostRatio = 0.8;
  // A first call that is mostly warm-up says nothing of the work.
  constexpr double kMostWarmUp = 3;
  const auto first = std::ranges::find(found.metrics, std::string_view(kFirstIterationMetric),
                                       [](const MetricChange& each) { return each.metric->name; });
  if (first == found.metrics.end() || !found.total || found.total->ratio > kMostRatio ||
      first->change.base_ms > kMostWarmUp * found.total->base_ms ||
      first->change.added_ms() < found.total->added_ms() / 3)
    return {};
  return {.kind = Reason::Kind::gain_on_repeats,
          .amount = first->change.head_ms,
          .of = first->change.base_ms};
}

}  // namespace bench
