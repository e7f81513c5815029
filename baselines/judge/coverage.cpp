#include "baselines/judge/coverage.hpp"

#include <algorithm>

#include "baselines/judge/causes.hpp"

namespace bench {
namespace {

using Why = Reason::Kind;

double layer_count(const CaseInfo& info) {
  return static_cast<double>(std::ranges::count(info.rows, RowRole::layer, &Row::role));
}

// A model without nodes becomes a copy of its input.
bool does_work(const Samples& side) {
  for (size_t at = 0; at < side.info.rows.size(); ++at) {
    const Row& row = side.info.rows[at];
    if (row.role == RowRole::layer && row.op != "_copy" && best_time({&side.whole[at]}) > 0)
      return true;
  }
  return false;
}

// Names the first of a kind, and counts them.
void tally(Reason& reason, Why kind, const std::string& name) {
  if (!reason) reason = {kind, name};
  ++reason.amount;
}

Coverage coverage_of_benchmarks(const Samples& head, const std::vector<Quantity>& quantities) {
  Coverage coverage;
  Reason gone;
  for (const Quantity& quantity : quantities) {
    if (quantity.level != Level::layer) continue;
    if (std::ranges::count(head.info.failures, quantity.name) > 0 && !quantity.base.empty()) {
      coverage.gaps.push_back({Why::benchmark_failed, quantity.name});
    } else if (quantity.base.empty()) {
      coverage.notes.push_back({Why::benchmark_added, quantity.name});
    } else if (best_time(quantity.head) == 0 &&
               (quantity.head.empty() || best_time(quantity.base) > 0)) {
      tally(gone, Why::benchmark_gone, quantity.name);
    }
  }
  if (gone) coverage.gaps.push_back(gone);
  return coverage;
}

// The part of the base's time, in percent, whose layers the head has too; 100 where that is no
// worry. A layer that others replaced counts if most layers stayed.
double percent_matched(const std::vector<Quantity>& quantities) {
  double all = kLeastTime;
  double removed = 0;
  double replaced = 0;
  int64_t kept_over_changed = 0;
  for (const Quantity& quantity : quantities) {
    if (quantity.level != Level::layer) continue;
    const double time = best_time(quantity.base);
    const bool is_gone = best_time(quantity.head) == 0;
    all += time;
    (is_gone ? removed : replaced) += is_gone || quantity.match.is_replacement ? time : 0;
    kept_over_changed +=
        std::ssize(quantity.match.base) * (is_gone || quantity.match.is_replacement ? -1 : 1);
  }
  return 100 * (1 - ((removed + (kept_over_changed < 0 ? replaced : 0)) / all));
}

void note_lone_shapes(const std::vector<Quantity>& quantities, Coverage& coverage) {
  constexpr double kMostIgnored = 0.03;
  Reason lone;
  double time = 0;
  for (const Quantity& quantity : quantities) {
    if (!quantity.match.is_variant || (!quantity.base.empty() && !quantity.head.empty())) continue;
    tally(lone, Why::shapes_on_one_side, quantity.name);
    time += best_time(quantity.base) + best_time(quantity.head);
  }
  if (lone)
    (time > kMostIgnored * best_time(quantities[0].base) ? coverage.gaps : coverage.notes)
        .push_back(lone);
}

bool differ_in(const CaseInfo& base, const CaseInfo& head, const char* option) {
  return base.source == kMeasuredSource &&
         property_text(base.config, option) != property_text(head.config, option);
}

}  // namespace

Reason why_incomparable(const CaseInfo& base, const CaseInfo& head, Method method,
                        bool across_machines) {
  if (base.traits.is_timed_whole != head.traits.is_timed_whole)
    return {Why::one_side_whole, base.traits.is_timed_whole ? "base" : "head"};
  if ((base.source == kMeasuredSource) != (head.source == kMeasuredSource))
    return {Why::other_profiler, base.source, head.source};
  if (method != Method::paired) {
    const std::vector<Cause> machines = machine_differences(base.environment, head.environment);
    if (!machines.empty() && !across_machines)
      return {.kind = Why::other_machine,
              .other = method == Method::files ? "files" : "",
              .causes = machines};
    if (base.source != head.source) return {Why::other_profiler, base.source, head.source};
  }
  const double before = layer_count(base);
  const double after = layer_count(head);
  const bool differ = 4 * std::max(before, after) > 5 * std::min(before, after);
  if (!differ || !(base.period_is_unsure || head.period_is_unsure)) return {};
  return {.kind = Why::unsure_period, .amount = before, .of = after};
}

Coverage coverage_of(const Samples& base, const Samples& head,
                     const std::vector<Quantity>& quantities, const Policy& policy) {
  constexpr double kLeastMatched = 50.5;
  Coverage coverage;
  const bool has_more = layer_count(head.info) > layer_count(base.info);
  if (head.info.traits.has_independent_rows) {
    coverage = coverage_of_benchmarks(head, quantities);
  } else if (does_work(base) && !does_work(head)) {
    coverage.gaps.push_back({Why::empty_head});
  } else if (policy.only_layer.empty() && policy.fail_on != Level::total) {
    const double matched = percent_matched(quantities);
    const bool is_little = matched < kLeastMatched;

    coverage.is_total_only = base.info.traits.vocabulary != head.info.traits.vocabulary ||
                             differ_in(base.info, head.info, "net") ||
                             (is_little && differ_in(base.info, head.info, "model"));
    if (coverage.is_total_only) {
      coverage.notes.push_back({Why::only_total});
    } else if (is_little) {
      coverage.gaps.push_back({.kind = Why::little_matched, .amount = matched});
    }
    // What such a base lacks would pass for new.
    if (has_more && (base.info.is_cut_short || base.info.row_scheme != head.info.row_scheme)) {
      coverage.is_total_only =
          base.info.is_cut_short || std::ranges::any_of(head.info.rows, &Row::holds_layers);
      if (coverage.is_total_only)
        coverage.gaps.push_back(base.info.is_cut_short ? Reason{Why::cut_short, "base"}
                                                       : Reason{Why::older_rows});
    }
  }
  if (base.info.outputs_vary || head.info.outputs_vary)
    coverage.notes.push_back({Why::outputs_vary});
  if (head.info.is_cut_short) coverage.gaps.push_back({Why::cut_short, "head"});
  note_lone_shapes(quantities, coverage);
  return coverage;
}

}  // namespace bench
