#include "baselines/judge/plain_check.hpp"

#include <algorithm>
#include <cmath>

#include "baselines/judge/paired.hpp"
#include "baselines/model/statistics.hpp"

namespace bench {
namespace {

double mean_of(std::span<const double> times) { return moments_of(times).mean; }

// The deviation of the logarithms of the means of its quarters.
double unsteadiness(std::span<const double> times) {
  constexpr size_t kParts = 4;
  const size_t length = std::max<size_t>(times.size() / kParts, 1);
  std::vector<double> logs;
  for (size_t at = 0; at + length <= times.size(); at += length)
    logs.push_back(log_ratio(mean_of(times.subspan(at, length)), 1));
  return moments_of(logs).deviation;
}

// How far the ratio of one pair of runs may be off. What makes only one side unsteady is no noise,
// and other jobs need not take as much from one run as from the next.
double noise_of(const PlainTimes& times) {
  return (2 * std::min(unsteadiness(times.base), unsteadiness(times.head))) +
         (times.contention / 2);
}

}  // namespace

bool may_have_late_cost(const PlainTimes& rehearsal, double limit) {
  constexpr double kMostUnseen = 0.1;
  // About as many as a short round has.
  constexpr size_t kFirstCalls = 20;
  std::vector<double> first(std::min(rehearsal.base.size(), kFirstCalls));
  for (size_t at = 0; at < first.size(); ++at)
    first[at] = log_ratio(rehearsal.head[at], rehearsal.base[at]);
  const double excess = log_ratio(mean_of(rehearsal.head), mean_of(rehearsal.base)) - median(first);
  return excess + std::max(noise_of(rehearsal) - kMostUnseen, 0.0) > std::log1p(limit);
}

PlainCheck check_against_plain(const Change& total, bool has_failed, const PlainTimes& rehearsal,
                               const Series& base, const Series& head, double alpha) {
  // Two ways of timing differ by about this much even on a quiet machine.
  constexpr double kLeastDifference = 0.03;
  std::vector<double> series = {log_ratio(mean_of(rehearsal.head), mean_of(rehearsal.base))};
  std::vector<double> base_means = {mean_of(rehearsal.base)};
  if (head.size() >= 2) {
    series.clear();
    base_means.clear();
    for (size_t at = 0; at < head.size(); ++at) {
      base_means.push_back(mean_of(base[at].values));
      series.push_back(log_ratio(mean_of(head[at].values), base_means.back()));
    }
  }
  PlainCheck check{
      .total = test_row(series, median(base_means), {.limit = total.limit, .alpha = alpha})};
  Change& plain = check.total;
  plain.name = total.name;
  plain.limit = total.limit;
  const bool is_tested = series.size() >= kFewestPairedRounds;
  const double tolerance = std::max(
      kLeastDifference,
      is_tested ? plain.standard_error : noise_of(rehearsal) / static_cast<double>(series.size()));
  if (!is_tested) {
    plain.low = plain.ratio * std::exp(-tolerance);
    plain.high = plain.ratio * std::exp(tolerance);
  }
  const double excess = log_ratio(plain.ratio, total.ratio);
  const bool is_over = plain.ratio > 1 + total.limit;
  if (!has_failed && is_over && excess > tolerance) {
    check.agreement = Agreement::looks_slower;
  } else if (total.fails() && !is_over && -excess > tolerance) {
    check.agreement = Agreement::looks_faster;
  }
  if (check.agreement != Agreement::agrees && plain.verdict != RowVerdict::unclear)
    check.agreement = Agreement::contradicts;
  return check;
}

}  // namespace bench
