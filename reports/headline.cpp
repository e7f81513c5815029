#include "reports/headline.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "reports/explanations.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

using Changes = std::vector<const Change*>;

std::string movement(double ratio) {
  if (ratio >= 2) return fmt::format("{:.1f}x as slow", ratio);
  if (ratio >= 1) return fmt::format("{:.1f}% slower", 100 * (ratio - 1));
  return fmt::format("{:.1f}% faster", 100 * (1 - ratio));
}

std::string total_clause(const Change& total) {
  const std::string times = times_text(total.base_ms, total.head_ms);
  if (total.is_slower_within_limit())
    return fmt::format("total is {}, within the limit of {:.3g}% ({})", movement(total.ratio),
                       100 * total.limit, times);
  if (total.verdict == RowVerdict::same) {
    return fmt::format("total is within its limit ({}, {})", movement(total.ratio), times);
  }
  return fmt::format("total {} {} ({})", total.verdict == RowVerdict::unclear ? "looks" : "is",
                     movement(total.ratio), times);
}

std::string names_text(const Changes& changes) {
  constexpr size_t kMostNamed = 3;
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(changes.size(), kMostNamed); ++i) {
    const Change& change = *changes[i];
    names.push_back(
        fmt::format("{} ({})", change.name,
                    change.verdict == RowVerdict::added ? "new" : movement(change.ratio)));
  }
  return fmt::format(
      "{}{}", fmt::join(names, ", "),
      changes.size() > kMostNamed ? fmt::format(" and {} more", changes.size() - kMostNamed) : "");
}

double saved_ms(const std::vector<Change>& rows) {
  double saved = 0;
  for (const Change* row : ranked(rows, {RowVerdict::faster, RowVerdict::removed}))
    saved -= row->added_ms();
  return saved;
}

// Of all the time that was added, which is more than the total grew if other rows got faster.
std::string share_text(const Changes& changes, const std::vector<Change>& rows,
                       const Change& total) {
  double added_ms = 0;
  for (const Change* change : changes) added_ms += change->added_ms();
  const double share = added_ms / (total.added_ms() + saved_ms(rows));
  return share >= 0.995 ? "all" : fmt::format("{:.0f}%", 100 * share);
}

std::string benchmarks_headline(const Outcome& comparison) {
  std::string text = tally_of_benchmarks(comparison) + ".";
  if (const Changes slower = failing_most(comparison.diff.layers); !slower.empty())
    text += fmt::format(" Slower: {}.", names_text(slower));
  const std::string gains = gains_of_benchmarks(comparison);
  return gains.empty() ? text : text + " " + gains;
}

std::string time_headline(const Outcome& comparison, const Change& total) {
  if (is_judged_by_benchmark(comparison)) return benchmarks_headline(comparison);
  if (total.verdict == RowVerdict::slower) {
    if (comparison.diff.layers.size() == 1) return fmt::format("The {}.", total_clause(total));
    return fmt::format("The {}. {}", total_clause(total), blame(comparison, total));
  }
  Changes slower = failing(comparison.diff.layers);
  if (slower.empty()) slower = failing(comparison.diff.ops);
  if (slower.empty()) return fmt::format("The {}.", total_clause(total));
  return fmt::format("Slower: {}. The {}.", names_text(slower), total_clause(total));
}

std::string row_reason(const Changes& rows, const char* kind) {
  return fmt::format("{}{} {}{}", kind, rows[0]->name,
                     rows[0]->ratio > 0 ? change_text(rows[0]->ratio) : "is new",
                     rows.size() > 1 ? fmt::format(" and {} more", rows.size() - 1) : "");
}

// Empty unless a time fails.
std::string time_reason(const Diff& found) {
  if (const Changes layers = failing(found.layers); !layers.empty()) return row_reason(layers, "");
  if (found.total && found.total->fails()) return "total " + change_text(found.total->ratio);
  const Changes ops = failing(found.ops);
  return ops.empty() ? "" : row_reason(ops, "operator ");
}

}  // namespace

bool is_judged_by_benchmark(const Outcome& comparison) {
  const Diff& found = comparison.diff;
  const bool fails_by_sum =
      comparison.verdict == Verdict::regression && failing(found.layers).empty();
  return comparison.evidence.head.info.traits.has_independent_rows &&
         comparison.evidence.method != Method::files && found.layers.size() > 1 && !fails_by_sum;
}

std::string tally_of_benchmarks(const Outcome& comparison) {
  using enum RowVerdict;
  const std::vector<Change>& rows = comparison.diff.layers;
  std::vector<std::string> parts;
  for (const auto& [verdict, word] :
       std::initializer_list<std::pair<RowVerdict, const char*>>{{slower, "slower"},
                                                                 {faster, "faster"},
                                                                 {waived, "waived"},
                                                                 {unclear, "unclear"},
                                                                 {added, "new"},
                                                                 {removed, "gone"},
                                                                 {same, "within the limit"}}) {
    if (const auto count = std::ranges::count(rows, verdict, &Change::verdict); count > 0)
      parts.push_back(fmt::format("{} {}", count, word));
  }
  return fmt::format("{}: {}", counted(rows.size(), "benchmark"), fmt::join(parts, ", "));
}

std::string gains_of_benchmarks(const Outcome& comparison) {
  Changes faster = ranked(comparison.diff.layers, {RowVerdict::faster});
  std::ranges::stable_sort(faster, {}, &Change::ratio);
  return faster.empty() ? "" : fmt::format("Faster: {}.", names_text(faster));
}

bool is_broad(const Outcome& comparison, const Change& total) {
  double moved_ms = 0;
  double all_ms = 0;
  size_t moved = 0;
  for (const Change& layer : comparison.diff.layers) {
    all_ms += layer.base_ms;
    if (layer.ratio - 1 < (total.ratio - 1) / 3) continue;
    moved_ms += layer.base_ms;
    ++moved;
  }
  return moved > 3 && 2 * moved > comparison.diff.layers.size() && moved_ms > 0.75 * all_ms;
}

std::string blame(const Outcome& comparison, const Change& total) {
  const Changes layers = ranked(comparison.diff.layers, {RowVerdict::slower, RowVerdict::added});
  const Changes ops = ranked(comparison.diff.ops, {RowVerdict::slower});
  const Diff& found = comparison.diff;
  if (is_broad(comparison, total)) {
    const std::string text = "Everything is slower, not one layer";
    if (ops.empty()) return text + ".";
    return fmt::format("{}; {} accounts for {} of the added time.", text, ops[0]->name,
                       share_text({ops[0]}, found.ops, total));
  }
  if (layers.empty()) {
    if (ops.empty()) return "No single layer or operator accounts for it.";
    return fmt::format("The operator {} accounts for {} of the added time.", names_text(ops),
                       share_text(ops, found.ops, total));
  }
  std::string text = fmt::format(
      "{} for {} of the added time: {}.",
      layers.size() == 1 ? "One layer accounts" : fmt::format("{} layers account", layers.size()),
      share_text(layers, found.layers, total), names_text(layers));
  if (const double saved = saved_ms(found.layers); saved > total.added_ms() / 20)
    text += fmt::format(" Layers that got faster or are gone give back {}.", time_text(saved));
  return layers.size() == 1 || ops.empty()
             ? text
             : fmt::format("{} By operator: {}.", text, names_text(ops));
}

std::string metric_sentence(const MetricChange& each, const Change& total) {
  const Change& change = each.change;
  if (!change.fails() || (each.metric->follows_total && !each.decides &&
                          change.ratio <= (1 + change.limit) * total.ratio))
    return {};
  const bool is_size = each.metric->unit == Unit::bytes;
  return fmt::format("The {} {} ({}){}.", change.name,
                     is_size || each.metric->follows_total
                         ? fmt::format("grew by {:.1f}%", 100 * (change.ratio - 1))
                         : "is " + movement(change.ratio),
                     is_size ? fmt::format("{:.3f} -> {:.3f} MB", change.base_ms, change.head_ms)
                             : times_text(change.base_ms, change.head_ms),
                     each.decides
                         ? fmt::format("; {:g}% is allowed", std::round(1000 * change.limit) / 10)
                         : ", which has no limit and fails nothing");
}

std::string waived_sentence(const Outcome& comparison) {
  const Diff& found = comparison.diff;
  Changes rows = ranked(found.layers, {RowVerdict::waived});
  if (rows.empty()) rows = ranked(found.ops, {RowVerdict::waived});
  if (found.total && found.total->verdict == RowVerdict::waived)
    rows.insert(rows.begin(), &*found.total);
  for (const MetricChange& each : found.metrics) {
    if (each.change.verdict == RowVerdict::waived) rows.push_back(&each.change);
  }
  return rows.empty() ? "" : fmt::format("Slower, and waived: {}.", names_text(rows));
}

std::string token_rates(const Outcome& comparison) {
  const CaseInfo& base = comparison.evidence.base.info;
  const CaseInfo& head = comparison.evidence.head.info;
  std::vector<std::string> parts;
  for (const auto& [metric, change, decides] : comparison.diff.metrics) {
    const auto tokens = [&, is_one = metric->is_per_token](const CaseInfo& info) {
      return is_one ? 1 : property_number(info.config, "prompt");
    };
    if ((metric->is_per_token || metric->name == kFirstTokenMetric) &&
        tokens(base) * tokens(head) > 0)
      parts.push_back(fmt::format("{} at {:.1f} -> {:.1f} tokens/s",
                                  metric->is_per_token ? "generates" : "reads the prompt",
                                  1e3 * tokens(base) / change.base_ms,
                                  1e3 * tokens(head) / change.head_ms));
  }
  return parts.empty() ? "" : fmt::format("It {}.", fmt::join(parts, ", and "));
}

std::string headline(const Outcome& comparison) {
  const Diff& found = comparison.diff;
  if (comparison.evidence.method == Method::identical)
    return "identical: it uses nothing that changed, so it was not timed.";
  if (!found.total) return reason_text(comparison.reason);
  std::vector<std::string> sentences;
  const auto add_metrics = [&](bool deciding) {
    for (const MetricChange& each : found.metrics) {
      if (each.decides == deciding) sentences.push_back(metric_sentence(each, *found.total));
    }
  };
  // A small layer that fails must not hide a metric that does.
  const bool total_fails = found.total->fails();
  if (comparison.verdict == Verdict::pass) sentences.push_back(waived_sentence(comparison));
  if (found.outputs.fails) sentences.push_back(outputs_text(found.outputs));
  if (!total_fails) add_metrics(true);
  sentences.push_back(time_headline(comparison, *found.total));
  if (total_fails) add_metrics(true);
  add_metrics(false);
  std::erase(sentences, "");
  return fmt::format("{}", fmt::join(sentences, " "));
}

std::string deciding_reason(const Outcome& comparison) {
  if (comparison.verdict == Verdict::pass && !comparison.reason) {
    std::string waived = waived_sentence(comparison);
    if (comparison.diff.outputs.verdict != OutputsVerdict::different) return waived;
    return waived + (waived.empty() ? "" : " ") + "The outputs differ.";
  }
  if (comparison.verdict != Verdict::regression) {
    const std::string text = comparison.reason ? reason_text(comparison.reason) : "";
    return text.substr(0, std::min(text.find(". "), text.find('\n')));
  }
  const Diff& found = comparison.diff;
  std::vector<std::string> parts;
  if (found.outputs.fails)
    parts.emplace_back(found.outputs.verdict == OutputsVerdict::not_finite
                           ? "NaN or infinity in the outputs"
                           : "the outputs differ");
  parts.push_back(time_reason(found));
  for (const MetricChange& each : found.metrics) {
    if (each.decides && each.change.fails()) parts.push_back(row_reason({&each.change}, ""));
  }
  std::erase(parts, "");
  return parts.empty() ? reason_text(comparison.reason) : fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace bench
