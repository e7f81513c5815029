#include "baselines/judge/metric_changes.hpp"

#include "baselines/judge/paired.hpp"
#include "baselines/judge/tail.hpp"
#include "baselines/model/statistics.hpp"

namespace bench {
namespace {

std::vector<double> values_of(const Metric& metric, const Samples& side) {
  if (metric.planned != nullptr) {
    const int64_t value = metric.planned(side.info);
    return value > 0 ? std::vector{static_cast<double>(value)} : std::vector<double>();
  }
  const auto found = side.metrics.find(metric.name);
  return found != side.metrics.end() && found->second.size() == side.round_count()
             ? found->second
             : std::vector<double>();
}

// How much of a side's code is resident is the page cache's doing, so the head's peak is taken with
// as much as the base has.
std::vector<double> head_values_of(const Metric& metric, const Samples& base, const Samples& head) {
  std::vector<double> values = values_of(metric, head);
  if (metric.name != kPeakMemoryMetric) return values;
  const Metric code{.name = kCodeMetric, .key = "", .title = ""};
  const std::vector<double> before = values_of(code, base);
  const std::vector<double> after = values_of(code, head);
  if (before.empty() || after.size() != values.size()) return values;
  const double usual = median(before);
  for (size_t at = 0; at < values.size(); ++at)
    values[at] = std::max(values[at] - after[at], 0.0) + usual;
  return values;
}

// Sizes hardly vary, apart from an allocator's luck in some processes.
Change compare_sizes(const std::vector<double>& base, const std::vector<double>& head, double limit,
                     bool is_exact) {
  Change change{.base_ms = to_ms(median(base)), .head_ms = to_ms(median(head))};
  change.ratio = median(head) / std::max(median(base), 1.0);
  if (change.ratio <= 1 + limit) {
    change.verdict = change.ratio * (1 + limit) < 1 ? RowVerdict::faster : RowVerdict::same;
  } else if (is_exact || (head.size() > 1 && quantile(head, 0.25) > quantile(base, 0.75))) {
    change.verdict = RowVerdict::slower;
  }
  return change;
}

// Memory that grows with the calls shows only in the long rounds.
Change compare_paired_sizes(const std::vector<double>& base, const std::vector<double>& head,
                            const Series& totals, const RowThreshold& threshold) {
  size_t longest = 0;
  for (const RoundTimes& round : totals) longest = std::max(longest, round.values.size());
  std::vector<double> all;
  std::vector<double> of_long_rounds;
  for (size_t at = 0; at < std::min(base.size(), head.size()); ++at) {
    all.push_back(log_ratio(head[at], base[at]));
    if (is_long_round(totals[at].values.size(), longest)) of_long_rounds.push_back(all.back());
  }
  Change usual = test_row(all, median(base), threshold);
  Change grown = test_row(of_long_rounds, median(base), threshold);
  grown.needs_long_rounds = true;
  return grown.ratio > (1 + threshold.limit) && quantile(all, 0.25) <= std::log1p(threshold.limit)
             ? grown
             : usual;
}

Series series_of(const std::vector<double>& values) {
  Series series;
  for (const double value : values) series.push_back({value, value, {}, value});
  return series;
}

}  // namespace

std::optional<double> chosen_limit(const Metric& metric, const Policy& policy) {
  if (metric.is_fixed || metric.limit == nullptr ||
      !policy.metric_thresholds.contains(metric.limit->flag))
    return std::nullopt;
  return policy.metric_thresholds.at(metric.limit->flag);
}

std::optional<MetricChange> compare_metric(const Metric& metric, const Samples& base,
                                           const Samples& head, Method method, const Policy& policy,
                                           RowThreshold threshold) {
  const std::optional<double> chosen = chosen_limit(metric, policy);
  const bool decides = metric.is_fixed || chosen ||
                       (metric.has_totals_limit() && !head.info.traits.has_independent_rows);
  const std::vector<double> before = values_of(metric, base);
  const std::vector<double> after = head_values_of(metric, base, head);
  if (!metric.has_totals_limit()) {
    threshold.limit = threshold.best_time_limit = chosen.value_or(metric.default_limit);
  } else if (!before.empty()) {
    // As with a layer, a loss of less than a thousandth of the iteration never fails.
    const double calls =
        metric.is_per_token ? static_cast<double>(base.info.tokens.value_or(1)) : 1;
    threshold.limit = std::max(threshold.limit, 0.001 * typical_time({&base.total}, method) /
                                                    std::max(calls * median(before), 1.0));
    threshold.best_time_limit = std::max(threshold.best_time_limit, threshold.limit);
  }
  // Nobody waits for less than a millisecond that is paid once.
  if ((metric.name == kSetupMetric || metric.name == kFirstIterationMetric) && !before.empty())
    threshold.best_time_limit = threshold.limit =
        std::max(threshold.limit, 1e6 / std::max(median(before), 1.0));
  // What every iteration has lost is the total's to answer for.
  if (metric.name == kFirstIterationMetric && !before.empty()) {
    const double lost = typical_time({&head.total}, method) - typical_time({&base.total}, method);
    threshold.best_time_limit = threshold.limit +=
        std::max(lost, 0.0) / std::max(median(before), 1.0);
  }
  Change change;
  if (metric.quantile > 0) {
    if (method != Method::paired ||
        (!decides && iteration_times(head).size() < fewest_times_for(metric.quantile)))
      return std::nullopt;
    change = compare_quantile(base, head, metric.quantile, threshold);
  } else if (before.empty() || after.empty()) {
    return std::nullopt;
  } else if (metric.unit == Unit::nanoseconds) {
    const std::array series = {series_of(before), series_of(after)};
    change = compare_quantity({.base = {series.data()}, .head = {&series[1]}}, method, threshold);
  } else if (method == Method::paired && metric.planned == nullptr) {
    change = compare_paired_sizes(before, after, head.total, threshold);
  } else {
    change = compare_sizes(before, after, threshold.limit, metric.planned != nullptr);
  }
  if (change.ratio == 0) return std::nullopt;
  change.name = metric.title;
  change.limit = threshold.limit;
  return MetricChange{&metric, change, decides};
}

}  // namespace bench
