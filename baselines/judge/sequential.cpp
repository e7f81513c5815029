#include "baselines/judge/sequential.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "baselines/model/statistics.hpp"

namespace bench {
namespace {

// A few rounds can agree by luck, and a clock can be too coarse to differ.
constexpr double kLeastRoundDeviation = 0.002;
// Keeps intervals finite, which JSON needs.
constexpr double kWidestLog = 6.9;

// The estimate after each round.
std::vector<Estimate> running_estimates(std::span<const double> series) {
  std::vector<Estimate> estimates;
  estimates.reserve(series.size());
  double mean = 0;
  double squares = 0;
  for (const double value : series) {
    const auto count = static_cast<double>(estimates.size() + 1);
    const double step = value - mean;
    mean += step / count;
    squares += step * (value - mean);
    const double deviation = std::sqrt(squares / std::max(count - 1, 1.0));
    estimates.push_back(
        {mean, std::max(deviation, kLeastRoundDeviation) / std::sqrt(count), estimates.size() + 1});
  }
  return estimates;
}

}  // namespace

double Estimate::margin(double risk) const {
  if (rounds < 2) return kWidestLog;
  // Each look asks for the same few values again for every row.
  thread_local std::map<std::pair<size_t, double>, double> criticals;
  double& critical = criticals[{rounds, risk}];
  if (critical == 0) {
    // Over all looks these shares add up to 1.
    const auto look = static_cast<double>(std::max(rounds, kFewestPairedRounds));
    critical = t_critical(static_cast<double>(rounds - 1),
                          risk * double{kFewestPairedRounds} / (look * (look + 1)));
  }
  return std::min(critical * standard_error, kWidestLog);
}

Estimate estimate_of(std::span<const double> series) {
  return series.empty() ? Estimate() : running_estimates(series).back();
}

Change test_series(std::span<const double> series, double limit, double alpha) {
  const std::vector<Estimate> looks = running_estimates(series);
  const Estimate now = looks.empty() ? Estimate() : looks.back();
  const double ratio = std::exp(now.mean);
  const double margin = std::exp(now.margin(kFalsePassRisk));
  Change change{.ratio = ratio,
                .low = ratio / margin,
                .high = ratio * margin,
                .standard_error = now.standard_error};
  if (now.rounds < kFewestPairedRounds) return change;
  // A gate that cannot clear a row takes more rounds, until it can prove the slowdown.
  change.detectable =
      ((1 + limit) * std::max(margin, 1.001 / std::max(ratio, 1 / (1 + limit)))) - 1;
  const double allowed = std::log1p(limit);
  // The level covers every look, so a gate need not wait for one at which all rows are clear.
  const auto is_clear = [&](const Estimate& look) {
    return look.rounds >= kFewestPairedRounds && look.mean + look.margin(kFalsePassRisk) < allowed;
  };
  if (std::abs(now.mean) > std::max(allowed, now.margin(alpha))) {
    change.verdict = now.mean > 0 ? RowVerdict::slower : RowVerdict::faster;
  } else if (now.mean <= allowed && std::ranges::any_of(looks, is_clear)) {
    change.verdict = RowVerdict::same;
  }
  return change;
}

}  // namespace bench
