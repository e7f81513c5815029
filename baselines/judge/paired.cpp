#include "baselines/judge/paired.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "baselines/model/statistics.hpp"

namespace bench {
namespace {

double sum_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

// The mean of the middle half of the iterations' logarithms. Interruptions give them long tails.
double usual_log_ratio(const PairedRound& round) {
  std::vector<double> logs(round.base.size());
  std::ranges::transform(round.head, round.base, logs.begin(), log_ratio);
  std::ranges::sort(logs);
  const size_t cut = (logs.size() + 1) / 4;
  return moments_of(std::span(logs).subspan(cut, logs.size() - (2 * cut))).mean;
}

// The iterations in which neither side was held up. The choice treats both sides alike.
PairedRound calm_part(const PairedRound& round) {
  constexpr double kMostOverBest = 1.2;
  std::vector<double> products(round.base.size());
  std::ranges::transform(round.base, round.head, products.begin(), std::multiplies());
  const double most = kMostOverBest * std::ranges::min(products);
  PairedRound calm;
  for (size_t at = 0; at < products.size(); ++at) {
    if (products[at] > most) continue;
    calm.base.push_back(round.base[at]);
    calm.head.push_back(round.head[at]);
  }
  return calm;
}

// All the time spent in the rounds that are long beside one of `longest` iterations.
struct Sums {
  Sums(const std::vector<PairedRound>& rounds, size_t longest) {
    double base = 0;
    double head = 0;
    for (const PairedRound& round : rounds) {
      if (!is_long_round(round.base.size(), longest)) continue;
      series.push_back(log_ratio(sum_of(round.head), sum_of(round.base)));
      base += sum_of(round.base);
      head += sum_of(round.head);
    }
    pooled = log_ratio(head, base);
  }

  std::vector<double> series;
  double pooled = 0;
};

}  // namespace

double log_ratio(double head, double base) {
  return std::log(std::max(head, kLeastTime) / std::max(base, kLeastTime));
}

Change test_row(std::span<const double> series, double base_ns, const RowThreshold& threshold) {
  Change change = test_series(series, threshold.limit, threshold.alpha);
  change.base_ms = to_ms(base_ns);
  change.head_ms = change.base_ms * change.ratio;
  return change;
}

Change compare_paired(std::vector<PairedRound> rounds, double base_ns,
                      const RowThreshold& threshold) {
  const auto length = [](const PairedRound& round) { return round.base.size(); };
  if (length(rounds.at(0)) > kTokenIterations)
    std::erase_if(rounds, [&](const auto& round) { return length(round) <= kTokenIterations; });
  std::vector<double> series(rounds.size());
  std::ranges::transform(rounds, series.begin(), [&](const PairedRound& round) {
    return threshold.may_lose_cores ? usual_log_ratio(calm_part(round)) : usual_log_ratio(round);
  });
  Change usual = test_row(series, base_ns, threshold);
  const bool is_clear = usual.verdict == RowVerdict::same || usual.verdict == RowVerdict::faster;
  if (!is_clear && (!threshold.is_total || rounds.size() < kFewestPairedRounds)) return usual;

  // Sums are too noisy to be cleared with certainty, so they count only while they look slower by
  // the limit than the usual iteration explains. One interruption can double a layer's sum, so
  // there most rounds must agree.
  const Sums all(rounds, 0);
  const Sums own = threshold.is_total
                       ? Sums(rounds, length(*std::ranges::max_element(rounds, {}, length)))
                       : all;
  const double seen = threshold.is_total ? std::max(own.pooled, all.pooled)
                                         : std::min(all.pooled, quantile(all.series, 0.25));
  if (seen <= std::log((1 + threshold.limit) * (is_clear ? 1 : std::max(usual.ratio, 1.0))))
    return usual;
  Change sums = test_row(own.series, base_ns, threshold);
  if (sums.verdict == RowVerdict::same || sums.verdict == RowVerdict::faster ||
      (usual.fails() && sums.low < usual.high))
    return usual;
  if (usual.fails()) sums.verdict = RowVerdict::slower;
  sums.causes.push_back({Cause::Kind::intermittent});
  sums.needs_long_rounds = true;
  return sums;
}

}  // namespace bench
