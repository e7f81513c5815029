#include "baselines/judge/waivers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "baselines/judge/evidence.hpp"

namespace bench {
namespace {

Parts all_parts(const Samples& side) {
  Parts parts = {&side.between};
  for (size_t row = 0; row < side.whole.size(); ++row) {
    if (side.info.rows[row].role == RowRole::layer) parts.push_back(&side.whole[row]);
  }
  return parts;
}

// Waivers with one reason are of one change, and share their cap on the total.
double allowed_ratio(const std::vector<const Waiver*>& used, Level level) {
  const double widest = std::ranges::max(used, {}, &Waiver::max_ratio)->max_ratio;
  if (level != Level::total) return widest;
  std::map<std::string, double> caps;
  for (const Waiver* waiver : used)
    caps[waiver->reason] = std::max(caps[waiver->reason], waiver->max_total_ratio.value_or(widest));
  double product = 1;
  for (const auto& cap : caps) product *= cap.second;
  return std::min(product, widest);
}

}  // namespace

WaiverCheck::WaiverCheck(const Samples& base, const Samples& head,
                         const std::vector<Quantity>& quantities, const Policy& policy)
    : base_(base), head_(head), policy_(policy) {
  for (const Quantity& quantity : quantities) {
    const Waiver* waiver =
        quantity.level == Level::layer ? policy.waiver_for(quantity.name) : nullptr;
    if (waiver == nullptr) continue;
    for (const auto& [side, rows] :
         {std::pair(&base, &quantity.match.base), std::pair(&head, &quantity.match.head)}) {
      for (const size_t row : *rows)
        waivers_[&side->whole[row]] = waivers_[&side->self[row]] = waiver;
    }
  }
}

Change WaiverCheck::review(const Quantity& quantity, Change change,
                           const Compare& compare_quantity) {
  Change reviewed = review_by_layers(quantity, change, compare_quantity);
  const Waiver* whole = policy_.waiver_of_total();
  if (whole == nullptr || reviewed.verdict == RowVerdict::waived) return reviewed;
  if (quantity.level == Level::total || head_.info.traits.has_independent_rows) {
    reviewed = compare_quantity(quantity, whole->max_total_ratio.value_or(1) - 1);
    if (reviewed.verdict == RowVerdict::slower || reviewed.verdict == RowVerdict::unclear)
      return reviewed;
  }
  spend(*whole);
  change.verdict = RowVerdict::waived;
  return change;
}

Change WaiverCheck::review_by_layers(const Quantity& quantity, Change change,
                                     const Compare& compare_quantity) {
  Quantity rest = quantity;
  if (quantity.level == Level::total)
    std::tie(rest.base, rest.head) = std::pair(all_parts(base_), all_parts(head_));
  const Quantity whole = rest;
  std::vector<const Waiver*> used;
  for (Parts* parts : {&rest.base, &rest.head}) {
    std::erase_if(*parts, [&](const Series* part) {
      if (waivers_.contains(part)) used.push_back(waivers_[part]);
      return waivers_.contains(part);
    });
  }
  if (used.empty()) return change;
  std::vector<Change> parts_judged = {
      compare_quantity(quantity, allowed_ratio(used, quantity.level) - 1)};
  if (!rest.base.empty() && !rest.head.empty()) parts_judged.push_back(compare_quantity(rest, 0));
  for (const RowVerdict failing : {RowVerdict::slower, RowVerdict::unclear}) {
    const auto found = std::ranges::find(parts_judged, failing, &Change::verdict);
    if (found != parts_judged.end()) return *found;
  }
  for (const Parts& parts : {whole.base, whole.head}) {
    for (const Series* part : parts) spend(part);
  }
  change.verdict = RowVerdict::waived;
  return change;
}

void WaiverCheck::spend(const Series* part) {
  if (covers(part)) spend(*waivers_[part]);
}

void WaiverCheck::spend(const Waiver& waiver) {
  if (std::ranges::count(reasons_, waiver.reason) == 0) reasons_.push_back(waiver.reason);
}

bool WaiverCheck::accepts(Accepted what) {
  const Waiver* waiver = policy_.waiver_for(what);
  if (waiver != nullptr) spend(*waiver);
  return waiver != nullptr;
}

void waive_metrics(const std::vector<Waiver>& waivers, Diff& found) {
  for (MetricChange& each : found.metrics) {
    Change& change = each.change;
    const bool is_open = change.verdict == RowVerdict::unclear && change.high > 0;
    if (each.metric->limit == nullptr || (change.verdict != RowVerdict::slower && !is_open))
      continue;
    const auto waiver = std::ranges::find_if(waivers, [&](const Waiver& candidate) {
      const auto allowed = candidate.max_metric_ratios.find(each.metric->limit->waiver_key);
      return allowed != candidate.max_metric_ratios.end() &&
             (is_open ? change.high : change.ratio) <= allowed->second;
    });
    if (waiver == waivers.end()) continue;
    change.verdict = RowVerdict::waived;
    if (std::ranges::count(found.waivers, waiver->reason) == 0)
      found.waivers.push_back(waiver->reason);
  }
}

void waive_lack_of_verdict(const Policy& policy, Outcome& outcome) {
  const Waiver* waiver = policy.waiver_for(Accepted::no_verdict);
  if (waiver == nullptr || outcome.verdict != Verdict::inconclusive ||
      outcome.doubt == Doubt::slowdown)
    return;
  outcome.verdict = Verdict::pass;
  outcome.not_checked.insert(outcome.not_checked.begin(), std::exchange(outcome.reason, {}));
  if (std::ranges::count(outcome.diff.waivers, waiver->reason) == 0)
    outcome.diff.waivers.push_back(waiver->reason);
}

void warn_of_idle_waivers(const Policy& policy, Outcome& outcome) {
  std::set<std::string> told(outcome.diff.waivers.begin(), outcome.diff.waivers.end());
  for (const Waiver& waiver : policy.waivers) {
    if (told.insert(waiver.reason).second)
      outcome.warnings.push_back(
          fmt::format("the waiver '{}' excused nothing in this case. Remove it, or it may hide a "
                      "later slowdown.",
                      waiver.reason));
  }
}

}  // namespace bench
