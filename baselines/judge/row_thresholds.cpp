#include "baselines/judge/row_thresholds.hpp"

#include <algorithm>

#include "baselines/judge/machine_speed.hpp"
#include "baselines/judge/shares.hpp"

namespace bench {
namespace {

constexpr double kFalseAlarmRate = 0.01;

// By Level.
constexpr std::array<double, 3> kBestTimeLimits = {0.08, 0.12, 0.18};
// A loss below this share of the iteration never fails. It scales with the default limits.
constexpr std::array<double, 3> kLeastShares = {0, 0.0025, 0.001};

size_t index_of(Level level) { return static_cast<size_t>(level); }

// The share of the error rate for the look after `rounds` rounds. Over all looks these add up to 1.
double look_weight(size_t rounds, Method method) {
  if (method == Method::files) return 1;
  const auto look = static_cast<double>(std::max(rounds, kFewestPairedRounds));
  return double{kFewestPairedRounds} / (look * (look + 1));
}

}  // namespace

RowThresholds::RowThresholds(const Samples& base, const Samples& head, Method method,
                             const Policy& policy, const std::vector<Quantity>& quantities)
    : base_(base),
      method_(method),
      policy_(policy),
      iteration_ns_(typical_time(quantities[0].base, method)),
      common_{.alpha = kFalseAlarmRate * look_weight(head.round_count(), method) /
                       static_cast<double>(kLevels.size() * policy.case_count),
              .machine_slowdown = machine_slowdown_of(base, head),
              .machine_speedup = method == Method::stored ? machine_speedup_of(base, head) : 1} {
  for (const Quantity& quantity : quantities) ++counts_[index_of(quantity.level)];
  if (!base.info.traits.has_independent_rows)
    common_.jitter = std::max(jitter_of(total_parts(base)), jitter_of(total_parts(head)));
}

RowThreshold RowThresholds::of(const Quantity& quantity, double at_least) const {
  // A benchmark is a whole of its own, however small.
  const bool is_whole = base_.info.traits.has_independent_rows;
  const size_t level = index_of(is_whole ? Level::total : quantity.level);
  std::optional<double> chosen = policy_.limit_for(quantity.level, quantity.name);
  if (is_whole && !chosen) chosen = policy_.thresholds[level];
  double least = kLeastShares[level] * iteration_ns_ /
                 std::max(typical_time(quantity.base, method_), kLeastTime);
  // One shape of a layer is set against the iterations that have it.
  if (quantity.match.is_variant && !quantity.match.base.empty())
    least *= share_of_iterations(base_, quantity.match.base[0]);
  const double widening = kBestTimeLimits[level] / kPairedLimits[level];
  const std::array<double, 3>& defaults =
      policy_.is_strict ? kStrictLimits
                        : (method_ != Method::paired && !chosen ? kBestTimeLimits : kPairedLimits);
  RowThreshold threshold = common_;
  threshold.limit = std::max(
      {chosen.value_or(defaults[level]), least * defaults[level] / kPairedLimits[level], at_least});
  threshold.best_time_limit = std::max({threshold.limit, kBestTimeLimits[level], least * widening});
  threshold.is_total = quantity.level == Level::total;
  threshold.alpha /= static_cast<double>(counts_[index_of(quantity.level)]);
  return threshold;
}

double RowThresholds::typical_small_row_ns(Level level) const {
  return iteration_ns_ * kLeastShares[index_of(level)] / kPairedLimits[index_of(level)];
}

}  // namespace bench
