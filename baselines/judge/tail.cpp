#include "baselines/judge/tail.hpp"

#include <algorithm>
#include <cmath>

#include "baselines/judge/paired.hpp"
#include "baselines/model/statistics.hpp"

namespace bench {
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
  // A round with fewer has no such quantile.
  const double fewest = std::round(1 / (1 - fraction));
  std::vector<double> series;
  size_t count = 0;
  for (size_t at = 0; at < std::min(base.round_count(), head.round_count()); ++at) {
    const std::vector<double>& times = head.total[at].values;
    if (static_cast<double>(times.size()) < fewest) continue;
    series.push_back(
        log_ratio(quantile(times, fraction), quantile(base.total[at].values, fraction)));
    count += times.size();
  }
  const double base_ns = quantile(iteration_times(base), fraction);
  const double head_ns = quantile(iteration_times(head), fraction);
  Change change = count >= fewest_times_for(fraction)
                      ? test_row(series, base_ns, threshold)
                      : Change{.base_ms = to_ms(base_ns),
                               .head_ms = to_ms(head_ns),
                               .ratio = std::exp(log_ratio(head_ns, base_ns))};
  change.needs_long_rounds = true;
  return change;
}

}  // namespace bench
