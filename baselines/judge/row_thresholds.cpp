#include "baselines/judge/row_thresholds.hpp"

#include <algorithm>

#include "baselines/judge/machine_speed.hpp"
#include "baselines/judge/shares.hpp"

namespace bench {
namespace {

// By Level.
constexpr std::array<double, 3> kBestTimeLimits = {0.08, 0.12, 0.18};
// A loss below this share of the iteration never fails. It scales with the default limits.
constexpr std::array<double, 3> kLeastShares = {0, 0.0025, 0.001};

size_t index_of(Level level) { return static_cast<size_t>(level); }

bool has_one_layer(const Samples& side) {
  return side.info.rows.size() == 1 && side.info.rows[0].role == RowRole::layer;
}

}  // namespace

double risk_of_a_level(const Policy& policy) {
  // The total, the operators, the layers, the metrics and the plain rounds get equal parts.
  constexpr double kParts = 5;
  return kFalseAlarmRisk / (kParts * static_cast<double>(policy.case_count));
}

RowThresholds::RowThresholds(const Samples& base, const Samples& head, Method method,
                             const Policy& policy, const std::vector<Quantity>& quantities,
                             const Circumstances& known)
    : base_(base),
      method_(method),
      policy_(policy),
      iteration_ns_(typical_time(quantities[0].base, method)),
      is_one_row_(has_one_layer(base) && has_one_layer(head) &&
                  !base.info.traits.has_independent_rows),
      are_totals_(base.info.traits.has_independent_rows && method != Method::files),
      common_{.machine_slowdown = machine_slowdown_of(base, head),
              .machine_speedup = method == Method::stored ? machine_speedup_of(base, head) : 1,
              .may_lose_cores = known.may_lose_cores} {
  // Saved runs get one look. Once a case has failed, a wrong culprit is all that is at stake.
  constexpr double kWiderRisk = 0.01;
  const auto cases = static_cast<double>(policy.case_count);
  // A row has two series: its usual time and its sum.
  common_.alpha = (known.has_failed ? kWiderRisk : risk_of_a_level(policy)) / 2;
  if (method == Method::files) common_.alpha = kWiderRisk / (kLevels.size() * cases);
  for (const Quantity& quantity : quantities) ++counts_[index_of(quantity.level)];
  if (!base.info.traits.has_independent_rows)
    common_.jitter = std::max(jitter_of(total_parts(base)), jitter_of(total_parts(head)));
}

RowThreshold RowThresholds::of(const Quantity& quantity, double at_least) const {
  // A benchmark is a whole of its own, however small.
  const bool is_whole = base_.info.traits.has_independent_rows || is_one_row_;
  const size_t level = index_of(is_whole ? Level::total : quantity.level);
  std::optional<double> chosen = policy_.limit_for(quantity.level, quantity.name);
  if (are_totals_ && quantity.level == Level::layer && policy_.only_layer.empty())
    chosen = policy_.named_limit(Level::layer, quantity.name);
  if (is_one_row_) chosen = one_row_limit();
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
  threshold.is_total = quantity.level == Level::total || is_one_row_;
  threshold.alpha /= static_cast<double>(counts_[index_of(quantity.level)]);
  return threshold;
}

// A suite's limit for that row by name comes before the total's.
std::optional<double> RowThresholds::one_row_limit() const {
  const Row& row = base_.info.rows[0];
  const std::optional<double> limit = policy_.named_limit(Level::layer, row.name);
  return limit ? limit : policy_.named_limit(Level::op, row.op);
}

RowThreshold RowThresholds::of_metrics(const Quantity& total) const {
  RowThreshold threshold = of(total);
  threshold.is_total = false;
  threshold.alpha /= static_cast<double>(std::ranges::count_if(metrics(), &Metric::limit));
  return threshold;
}

double RowThresholds::allowance_ns() const { return iteration_ns_ * policy_.paired_limit(); }

}  // namespace bench
