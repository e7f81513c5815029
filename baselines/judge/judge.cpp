#include "baselines/judge/judge.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "baselines/judge/causes.hpp"
#include "baselines/judge/coverage.hpp"
#include "baselines/judge/evidence.hpp"
#include "baselines/judge/growth.hpp"
#include "baselines/judge/metric_changes.hpp"
#include "baselines/judge/outputs.hpp"
#include "baselines/judge/row_thresholds.hpp"
#include "baselines/judge/shares.hpp"
#include "baselines/judge/tail.hpp"
#include "baselines/judge/verdict.hpp"
#include "baselines/judge/waivers.hpp"

namespace bench {
namespace {

std::vector<std::string> warnings_of(const CaseInfo& base, const CaseInfo& head) {
  std::vector<std::string> warnings = head.warnings;
  for (const std::string& warning : base.warnings) {
    if (std::ranges::count(head.warnings, warning) == 0) warnings.push_back("base: " + warning);
  }
  return warnings;
}

bool same_recording(const Samples& base, const Samples& head) {
  const auto same = [](const Series& a, const Series& b) {
    return std::ranges::equal(a, b, {}, &RoundTimes::min, &RoundTimes::min) &&
           std::ranges::equal(a, b, {}, &RoundTimes::median, &RoundTimes::median);
  };
  return same(base.total, head.total) && std::ranges::equal(base.whole, head.whole, same);
}

class Judge {
 public:
  Judge(const Samples& base, const Samples& head, Method method, const Policy& policy,
        const Circumstances& known)
      : base_(base),
        head_(head),
        method_(method),
        policy_(policy),
        known_(known),
        quantities_(quantities_of(base, head, method)),
        same_work_(times_of_same_work(quantities_, base, head)),
        waivers_(base, head, quantities_, policy),
        thresholds_(base, head, method, policy, quantities_, known),
        coverage_(coverage_of(base, head, quantities_, policy)),
        is_one_recording_(method == Method::files && same_recording(base, head)) {}

  Look run() {
    Outcome result{.id = head_.info.id,
                   .evidence = {method_, static_cast<int64_t>(base_.round_count()),
                                static_cast<int64_t>(head_.round_count())},
                   .warnings = warnings_of(base_.info, head_.info),
                   .not_checked = coverage_.notes};
    std::ranges::copy(known_.notes, std::back_inserter(result.not_checked));
    if (is_one_recording_)
      result.warnings.emplace_back(
          "both sides hold the very same times; is it one recording twice?");
    result.evidence.iterations = std::ssize(iteration_times(head_));
    result.evidence.longest_round = static_cast<int64_t>(longest_round(head_));
    Diff& found = result.diff;
    found.percentiles = percentiles_of(base_, head_);
    found.differences = describe_differences(base_.info, head_.info, known_.changed_data);
    for (const Quantity& quantity : quantities_) changes_.push_back(change_of(quantity));
    judge_changed_layers();
    for (size_t at = 0; at < quantities_.size(); ++at) add_row(at, found);
    if (deciding_.empty() && !policy_.only_layer.empty())
      fail_unknown("layer", policy_.only_layer, names_of(found.layers));
    found.total = changes_[0];
    name_worst_layers(quantities_, found);
    if (method_ == Method::paired)
      std::ranges::move(growth_causes(base_, head_, changes_[0]),
                        std::back_inserter(found.differences));
    for (const Metric& metric : metrics()) add_metric(metric, result);
    name_layers_of_phases(found);
    found.outputs = confirmed_outputs();
    found.waivers = waivers_.reasons();
    waive_metrics(policy_.waivers, found);
    for (MetricChange& each : found.metrics) {
      each.decides = each.decides && policy_.only_layer.empty();
      if (each.decides) deciding_.push_back({Level::total, each.change});
    }
    if (const Reason note = gain_on_repeats(found)) result.not_checked.push_back(note);
    const Standing now = standing();
    const bool wants_more = conclude(deciding_, now, result);
    if (!wants_more || now.is_last_look) waive_lack_of_verdict(policy_, result);
    if (result.verdict == Verdict::pass) warn_of_idle_waivers(policy_, result);
    Look look{std::move(result), wants_more, false, false, false};
    for (const DecidingRow& row : deciding_) {
      if (row.change.verdict != RowVerdict::unclear) continue;
      (row.level == Level::total ? look.wants_total : look.wants_rows) = true;
      look.wants_long_rounds |= row.level == Level::total && row.change.needs_long_rounds;
    }
    return look;
  }

 private:
  void add_row(size_t at, Diff& found) {
    const Quantity& quantity = quantities_[at];
    Change& change = changes_[at];
    DecidingRow row{thresholds_.are_totals() ? Level::total : quantity.level, deciding_change(at)};
    row.change.exceeds_limit = false;
    if (change.verdict == RowVerdict::added && quantity.level == Level::layer)
      waivers_.spend(quantity.head[0]);
    row.change.name = quantity.name;
    row.is_typically_slower =
        row.change.verdict == RowVerdict::unclear && change.verdict == RowVerdict::unclear &&
        change.low < 1 + change.limit && base_.round_count() > 1 && change.ratio > 1.5 &&
        is_typically_slower(quantity, method_, thresholds_.of(quantity));
    if (!is_profiler_overhead(quantity)) {
      if (decides(quantity)) deciding_.push_back(std::move(row));
    } else {
      // It grows with the number of nodes, and the total is taken with the profiler off.
      change.exceeds_limit = false;
      if (change.verdict == RowVerdict::slower) change.verdict = RowVerdict::unclear;
      if (change.verdict == RowVerdict::faster) change.verdict = RowVerdict::same;
    }
    if (quantity.level != Level::total)
      (quantity.level == Level::op ? found.ops : found.layers).push_back(change);
  }

  // An operator answers only for those of its layers that do the same work.
  Change deciding_change(size_t at) {
    const Quantity& quantity = quantities_[at];
    if (quantity.level == Level::op && same_work_) {
      Quantity part = quantity;
      for (Parts* parts : {&part.base, &part.head})
        std::erase_if(*parts, [&](const Series* times) { return !same_work_->contains(times); });
      if (part.base.empty() || part.head.empty()) return {.verdict = RowVerdict::added};
      if (part.base != quantity.base || part.head != quantity.head)
        return reviewed(part, compare(part, 0));
    }
    return reviews_.contains(&quantity) ? reviews_.at(&quantity) : changes_[at];
  }

  Change reviewed(const Quantity& quantity, const Change& change) {
    if (change.verdict != RowVerdict::slower && change.verdict != RowVerdict::unclear)
      return change;
    return waivers_.review(quantity, change, [this](const Quantity& part, double at_least) {
      return compare(part, at_least);
    });
  }

  // Under the row's own limit or `at_least` this one, whichever is wider.
  Change compare(const Quantity& quantity, double at_least) {
    const RowThreshold threshold = thresholds_.of(quantity, at_least);
    Change change = compare_quantity(quantity, method_, threshold);
    change.limit = threshold.limit;
    if (is_one_recording_ && change.verdict == RowVerdict::unclear)
      change.verdict = RowVerdict::same;
    return change;
  }

  Change change_of(const Quantity& quantity) {
    Change change;
    if (quantity.base.empty() || quantity.head.empty()) {
      change.base_ms = to_ms(typical_time(quantity.base, method_));
      change.head_ms = to_ms(typical_time(quantity.head, method_));
      change.verdict = quantity.base.empty() ? RowVerdict::added : RowVerdict::removed;
    } else {
      change = compare(quantity, limit_with_moved_work(quantity));
      change.verdict = (reviews_[&quantity] = reviewed(quantity, change)).verdict;
    }
    change.name = quantity.name;
    change.base_name = quantity.base_name;
    change.op = quantity.op;
    const bool stayed = change.verdict == RowVerdict::same ||
                        change.verdict == RowVerdict::removed ||
                        (change.verdict == RowVerdict::unclear && change.ratio <= 1 + change.limit);
    if (quantity.level == Level::layer && !stayed)
      std::ranges::move(layer_causes(base_.info, head_.info, quantity.match),
                        std::back_inserter(change.causes));
    return change;
  }

  // A span has no shapes to show that it took over the work of another, or of the remainder.
  double limit_with_moved_work(const Quantity& span) const {
    if (!span.is_span || !span.is_same_work || span.level != Level::layer ||
        head_.info.traits.has_independent_rows)
      return 0;
    double moved = 0;
    for (const Quantity& other : quantities_) {
      if (!other.is_same_work)
        moved += typical_time(other.base, method_) - typical_time(other.head, method_);
    }
    return thresholds_.of(span).limit +
           (std::max(moved, 0.0) / std::max(typical_time(span.base, method_), kLeastTime));
  }

  // Layers that are new, gone or reshaped, with those that got faster and so may pay for them.
  Quantity changed_layers() const {
    Quantity pool{.level = Level::layer, .name = "the new and changed layers"};
    bool has_any = false;
    for (size_t at = 0; at < quantities_.size(); ++at) {
      const Quantity& layer = quantities_[at];
      if (layer.level != Level::layer || is_profiler_overhead(layer) ||
          (layer.is_same_work ? changes_[at].verdict != RowVerdict::faster
                              : layer.match.is_variant))
        continue;
      if (!layer.head.empty() && waivers_.covers(layer.head[0])) continue;
      has_any |= !layer.is_same_work && !layer.head.empty();
      std::ranges::copy(layer.base, std::back_inserter(pool.base));
      std::ranges::copy(layer.head, std::back_inserter(pool.head));
    }
    return has_any && !head_.info.traits.has_independent_rows ? pool : Quantity();
  }

  // Together they may add what a paired total may. In paired rounds the total itself sees to that.
  void judge_changed_layers() {
    Quantity pool = changed_layers();
    if (pool.head.empty()) return;
    const double added = typical_time(pool.head, method_) - typical_time(pool.base, method_);
    bool fails = changes_[0].fails() && added > thresholds_.allowance_ns();
    if (method_ != Method::paired && decides(pool)) {
      // Both sides get a constant of which the allowance is the limit of a best time.
      const double limit = thresholds_.of(pool).best_time_limit;
      const double padding = thresholds_.allowance_ns() / std::min(limit, 1.0);
      const Series before(base_.round_count(), {padding, padding, {}, padding});
      const Series after(head_.round_count(), before[0]);
      pool.base.push_back(&before);
      pool.head.push_back(&after);
      Change change = reviewed(pool, compare(pool, std::min(limit, 1.0)));
      change.name = pool.name;
      fails |= change.fails();
      deciding_.push_back({Level::layer, change});
    }
    for (size_t at = 1; at < quantities_.size(); ++at) {
      const Quantity& quantity = quantities_[at];
      Change& change = changes_[at];
      change.exceeds_limit = fails && change.verdict == RowVerdict::added &&
                             quantity.level == Level::layer && !quantity.match.is_variant &&
                             !waivers_.covers(quantity.head[0]) &&
                             change.added_ms() > to_ms(added) / 20;
    }
  }

  bool is_profiler_overhead(const Quantity& quantity) const {
    const auto is_overhead = [&](size_t row) {
      return head_.info.rows[row].category == kProfilerOverheadCategory;
    };
    return !quantity.match.head.empty() && std::ranges::all_of(quantity.match.head, is_overhead) &&
           quantity.name != policy_.only_layer;
  }

  bool decides(const Quantity& quantity) const {
    if (!policy_.only_layer.empty())
      return quantity.level == Level::layer && quantity.name == policy_.only_layer;
    if (coverage_.is_total_only || thresholds_.is_one_row() || policy_.fail_on == Level::total)
      return quantity.level == Level::total;
    // Beside a total that fails, they can only be named as culprits.
    if (!quantity.is_same_work && !changes_[0].fails()) return false;
    if (quantity.level == Level::op && quantity.is_span && policy_.fail_on != Level::op &&
        !policy_.named_limit(quantity.level, quantity.name))
      return false;
    return head_.info.traits.has_independent_rows ? quantity.level == policy_.fail_on
                                                  : quantity.level <= policy_.fail_on;
  }

  // A command that is timed whole sets up in every run.
  bool is_in_total(const Metric& metric) const {
    return head_.info.traits.is_timed_whole &&
           (metric.name == kSetupMetric || metric.name == kFirstIterationMetric);
  }

  void add_metric(const Metric& metric, Outcome& result) {
    if (head_.info.traits.total_is == metric.name && base_.info.traits.total_is == metric.name) {
      result.diff.metrics.push_back({&metric, changes_[0]});
      result.diff.metrics.back().change.name = metric.title;
      return;
    }
    // A stream that became a plain step has lost what was promised of it.
    const bool is_promised = metric.has_totals_limit() && base_.metrics.contains(metric.name) &&
                             !base_.info.traits.has_independent_rows;
    const bool is_limited =
        (chosen_limit(metric, policy_) || is_promised) && policy_.only_layer.empty();
    if (auto change = compare_metric(metric, base_, head_, method_, policy_,
                                     thresholds_.of_metrics(quantities_[0]))) {
      if (is_limited && change->change.high == 0 && metric.quantile > 0)
        result.not_checked.push_back(
            {.kind = Reason::Kind::too_few_requests,
             .name = std::string(metric.title),
             .amount = static_cast<double>(result.evidence.iterations),
             .of = static_cast<double>(fewest_times_for(metric.quantile))});
      result.diff.metrics.push_back(std::move(*change));
    } else if (is_limited && !is_in_total(metric)) {
      const bool is_absent =
          !base_.metrics.contains(metric.name) && !head_.metrics.contains(metric.name);
      (metric.is_optional && is_absent ? result.not_checked : coverage_.gaps)
          .push_back({Reason::Kind::metric_unknown, std::string(metric.title)});
    }
  }

  // Outputs that differ may only be random, as fresh processes would show.
  OutputsCheck confirmed_outputs() {
    // Two sides that toss the same coin look different in all these rounds once in 30,000 gates.
    constexpr size_t kRounds = 8;
    OutputsCheck check =
        compare_outputs(base_.info, head_.info, policy_, !known_.changed_data.empty());
    // That the head ran nothing says more.
    if (check.change == OutputsChange::shape &&
        std::ranges::count(coverage_.gaps, Reason::Kind::empty_head, &Reason::kind) > 0)
      return {};
    const bool is_live = method_ == Method::paired;
    if (is_live && !check.fails && stops_repeating(base_, head_))
      check = {.verdict = OutputsVerdict::different,
               .fails = policy_.different_outputs_fail.value_or(true),
               .change = OutputsChange::unrepeated};
    if (check.fails &&
        waivers_.accepts(check.verdict == OutputsVerdict::not_finite ? Accepted::not_finite
                                                                     : Accepted::outputs))
      check.fails = false;
    if (check.verdict == OutputsVerdict::unchecked && policy_.different_outputs_fail == true &&
        !base_.info.outputs.empty())
      coverage_.gaps.push_back({Reason::Kind::outputs_unchecked});
    if (!is_live || !check.fails || check.verdict != OutputsVerdict::different ||
        head_.round_count() >= kRounds)
      return check;
    deciding_.push_back({.change = {.name = "outputs"}, .is_suspect = true});
    return {};
  }

  std::vector<Reason> gaps() const {
    // Something that bench cannot see, such as a database, may have made both sides slower.
    constexpr double kBeyondNoise = 1.5;
    std::vector<Reason> all = coverage_.gaps;
    std::ranges::copy(known_.gaps, std::back_inserter(all));
    const auto is = [](auto... verdicts) {
      return [=](const DecidingRow& row) { return ((row.change.verdict == verdicts) || ...); };
    };
    if (std::ranges::any_of(deciding_, is(RowVerdict::slower))) return all;
    if (all.empty() && std::ranges::all_of(deciding_, is(RowVerdict::added, RowVerdict::removed)))
      all.push_back({Reason::Kind::layer_on_one_side, policy_.only_layer});
    if (const double now = best_time({&base_.total});
        known_.recorded_ns > 0 && now > kBeyondNoise * known_.recorded_ns)
      all.push_back({.kind = Reason::Kind::reference_slower, .amount = now / known_.recorded_ns});
    return all;
  }

  Standing standing() const {
    const RowThreshold threshold = thresholds_.of(quantities_[0]);
    return {
        .method = method_,
        .base_rounds = base_.round_count(),
        .head_rounds = head_.round_count(),
        .incomparable = why_incomparable(base_.info, head_.info, method_, policy_.across_machines),
        .gaps = gaps(),
        .total_decides = decides(quantities_[0]),
        .machine_changed_speed = threshold.machine_slowdown * threshold.machine_speedup > 1,
        .is_last_look = known_.is_last_look || method_ == Method::files};
  }

  const Samples& base_;
  const Samples& head_;
  Method method_;
  const Policy& policy_;
  const Circumstances& known_;
  std::vector<Quantity> quantities_;
  std::optional<std::set<const Series*>> same_work_;
  WaiverCheck waivers_;
  RowThresholds thresholds_;
  Coverage coverage_;
  bool is_one_recording_;
  // By quantity.
  std::vector<Change> changes_;
  // The comparison under their waivers.
  std::map<const Quantity*, Change> reviews_;
  std::vector<DecidingRow> deciding_;
};

}  // namespace

Look judge(const Samples& base, const Samples& head, Method method, const Policy& policy,
           const Circumstances& known) {
  if (!has_uneven_rows(base) && !has_uneven_rows(head))
    return Judge(base, head, method, policy, known).run();
  std::array sides = {base, head};
  weigh_by_shares(sides[0], sides[1]);
  return Judge(sides[0], sides[1], method, policy, known).run();
}

Outcome judge_files(Samples base, Samples head, const Policy& policy, const Circumstances& known) {
  Outcome result = judge(base, head, Method::files, policy, known).outcome;
  result.evidence.base = std::move(base);
  result.evidence.head = std::move(head);
  return result;
}

Reason unfit_as_baseline(const Samples& side) {
  if (side.round_count() < 2) return {.kind = Reason::Kind::too_few_rounds, .amount = 1, .of = 2};
  // Judged against itself, a row's upper bound is the gap between its two best rounds.
  const Diff self = judge(side, side, Method::files, {}).outcome.diff;
  std::vector<Change> rows = self.ops;
  rows.insert(rows.end(), self.layers.begin(), self.layers.end());
  if (self.total) rows.insert(rows.begin(), *self.total);
  for (const Change& row : rows) {
    if (row.high > 1 + (row.limit / 2))
      return {.kind = Reason::Kind::unrepeatable, .name = row.name, .amount = 100 * (row.high - 1)};
  }
  return {};
}

}  // namespace bench
