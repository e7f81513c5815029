#include "baselines/judge/tail.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "baselines/model/statistics.hpp"

namespace bench {
namespace {

using Times = std::vector<double>;

double quantile_ratio(Times base, Times head, double fraction) {
  return quantile(std::move(head), fraction) /
         std::max(quantile(std::move(base), fraction), kLeastTime);
}

// The logarithms of the ratio in resampled data. Blocks of neighbouring pairs are drawn together,
// so that a bad moment of the machine counts once, and on both sides.
Times resampled_logs(const Times& base, const Times& head, double fraction) {
  constexpr size_t kDraws = 120;
  constexpr size_t kBlock = 16;
  const size_t count = std::min(base.size(), head.size());
  std::mt19937 random(static_cast<unsigned>(count));
  Times logs(kDraws);
  for (double& log : logs) {
    std::array<Times, 2> drawn;
    while (drawn[0].size() < count) {
      for (size_t first = random() % count, at = first; at < first + kBlock; ++at) {
        drawn[0].push_back(base[at % count]);
        drawn[1].push_back(head[at % count]);
      }
    }
    log = std::log(quantile_ratio(std::move(drawn[0]), std::move(drawn[1]), fraction));
  }
  return logs;
}

}  // namespace

size_t fewest_times_for(double fraction) {
  return static_cast<size_t>(std::ceil(std::log(0.01) / std::log(fraction)));
}

std::vector<Percentile> percentiles_of(const Samples& base, const Samples& head) {
  const std::array times = {iteration_times(base), iteration_times(head)};
  std::vector<Percentile> found;
  for (const int percent : {50, 90, 99}) {
    const double fraction = percent / 100.0;
    if (std::min(times[0].size(), times[1].size()) >= fewest_times_for(fraction))
      found.push_back(
          {percent, to_ms(quantile(times[0], fraction)), to_ms(quantile(times[1], fraction))});
  }
  return found;
}

Change compare_quantile(const Samples& base, const Samples& head, double fraction,
                        const RowThreshold& threshold) {
  constexpr double kNormal = 1000;
  // The slowest few times can agree by luck.
  constexpr double kLeastError = 0.01;
  const Times before = iteration_times(base);
  const Times after = iteration_times(head);
  Change change{.base_ms = to_ms(quantile(before, fraction)),
                .head_ms = to_ms(quantile(after, fraction)),
                .ratio = quantile_ratio(before, after, fraction),
                .needs_long_rounds = true};
  if (std::min(before.size(), after.size()) < fewest_times_for(fraction)) return change;
  const Times logs = resampled_logs(before, after, fraction);
  change.standard_error = std::max(moments_of(logs).deviation, kLeastError);
  change.low = std::min(std::exp(quantile(logs, 0.025)), change.ratio);
  change.high = std::max(std::exp(quantile(logs, 0.975)), change.ratio);
  if (head.round_count() < kFewestPairedRounds) return change;
  const double allowed = 1 + threshold.limit;
  const bool is_proven =
      std::abs(std::log(change.ratio)) >
      std::max(std::log(allowed), t_critical(kNormal, threshold.alpha) * change.standard_error);
  if (is_proven && change.ratio < 1) {
    change.verdict = RowVerdict::faster;
  } else if (is_proven) {
    // A stall that the machine caused does not come again in fresh rounds.
    const size_t fresh = threshold.fresh_from;
    change.is_suspect = fresh + threshold.confirming_rounds > head.round_count() ||
                        quantile_ratio(iteration_times(base, fresh), iteration_times(head, fresh),
                                       fraction) < std::sqrt(allowed);
    if (!change.is_suspect) change.verdict = RowVerdict::slower;
  } else if (change.high < allowed) {
    change.verdict = RowVerdict::same;
  }
  return change;
}

}  // namespace bench
