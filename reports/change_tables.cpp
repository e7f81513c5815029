#include "reports/change_tables.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "baselines/model/statistics.hpp"
#include "reports/explanations.hpp"
#include "reports/headline.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

Tone tone_of(RowVerdict verdict) {
  if (verdict == RowVerdict::slower) return Tone::bad;
  if (verdict == RowVerdict::faster) return Tone::good;
  return verdict == RowVerdict::same ? Tone::plain : Tone::unsure;
}

// A row that passes because it is tiny, or has a wide limit, is not "the same".
std::string verdict_label(const Change& change) {
  constexpr double kAlike = 1.2;
  if (change.exceeds_limit) return "added, over limit";
  if (is_unproven(change)) return "over, unproven";
  if (change.verdict == RowVerdict::same && (change.ratio > kAlike || change.ratio < 1 / kAlike))
    return "within limit";
  return name_of(kRowVerdicts, change.verdict);
}

// Rows by verdict, the gravest first, with a note of those that did not fit.
struct Listing {
  Changes rows;
  std::vector<std::string> omitted;

  void add(const std::vector<Change>& changes, RowVerdict verdict, size_t most) {
    Changes chosen = ranked(changes, {verdict});
    if (verdict == RowVerdict::unclear) {
      std::ranges::stable_sort(chosen, std::greater(), &Change::added_ms);
    }
    if (chosen.size() > most) {
      omitted.push_back(fmt::format("{} {}", chosen.size() - most, name_of(kRowVerdicts, verdict)));
      chosen.resize(most);
    }
    rows.insert(rows.end(), chosen.begin(), chosen.end());
  }
};

void add_rows(const char* subject, const std::vector<Change>& changes, Listing listing, size_t most,
              size_t most_same, const Outcome& each, Document& document) {
  const bool decided = each.verdict != Verdict::inconclusive;
  listing.add(changes, RowVerdict::slower, most);
  listing.add(changes, RowVerdict::waived, most);
  listing.add(changes, RowVerdict::added, most);
  listing.add(changes, RowVerdict::removed, most);
  listing.add(changes, RowVerdict::unclear, decided && most_same == 0 ? most / 3 : most);
  listing.add(changes, RowVerdict::faster, most);
  listing.add(changes, RowVerdict::same, most_same);
  if (listing.rows.empty()) return;
  document.emplace_back(change_table(subject, listing.rows, each));
  if (listing.omitted.empty()) return;
  document.emplace_back(Paragraph{
      fmt::format("Not shown: {}. --format json has every row.", fmt::join(listing.omitted, ", ")),
      Tone::faint});
}

}  // namespace

bool is_unproven(const Change& change) {
  return change.verdict == RowVerdict::unclear && change.low > 1 + change.limit;
}

Table metric_table(const Outcome& each) {
  const Diff& found = each.diff;
  Table table{{{"Also compared", ColumnKind::text},
               {"Base"},
               {"Head"},
               {"Change"},
               {"Limit"},
               {"Verdict", ColumnKind::text}}};
  for (const auto& [metric, change, decides] : found.metrics) {
    const auto amount = [unit = metric->shown_unit()](double value) {
      return fmt::format("{:.{}f} {}", value, decimals_showing(value, 1), unit);
    };
    table.rows.push_back(
        {{change.name, amount(change.base_ms), amount(change.head_ms), change_text(change.ratio),
          decides ? change_text(1 + change.limit) : "none", change.fails() ? "grew" : ""},
         change.fails() ? (decides ? Tone::bad : Tone::unsure) : Tone::plain});
  }
  constexpr std::array<const char*, 4> kOutputs = {"not compared", "agree", "differ",
                                                   "NaN or infinity"};
  table.rows.push_back(
      {{"outputs", "", "", "", "", kOutputs[static_cast<size_t>(found.outputs.verdict)]},
       found.outputs.fails ? Tone::bad : Tone::plain});
  return table;
}

bool operators_are_layers(const Diff& found) {
  return !found.ops.empty() &&
         std::ranges::is_permutation(found.ops, found.layers,
                                     [](const Change& op, const Change& layer) {
                                       return op.name == layer.name && op.fails() == layer.fails();
                                     });
}

Table change_table(const char* subject, const Changes& changes, const Outcome& each) {
  if (each.evidence.head.info.traits.has_independent_rows) {
    if (subject == std::string_view("Layer")) subject = "Benchmark";
    if (subject == std::string_view("Operator")) subject = "Family";
  }
  Table table{{{subject, ColumnKind::text},
               {"Base ms"},
               {"Head ms"},
               {"Added ms"},
               {"Change"},
               {"Interval"},
               {"Limit"},
               {"Verdict", ColumnKind::text},
               {"Why", ColumnKind::detail}}};
  std::vector<double> times;
  for (const Change* change : changes) times.push_back(std::max(change->base_ms, change->head_ms));
  const int usual = decimals_for(median(times));
  for (const Change* change : changes) {
    const int decimals =
        decimals_showing(change->base_ms > 0 ? change->base_ms : change->head_ms, usual);
    const bool both = change->ratio > 0;
    const bool bounded = both && each.evidence.base_rounds > 1;
    table.rows.push_back(
        {{change->name, fmt::format("{:.{}f}", change->base_ms, decimals),
          fmt::format("{:.{}f}", change->head_ms, decimals),
          fmt::format("{:+.{}f}", change->added_ms(), decimals),
          both ? change_text(change->ratio) : "",
          bounded ? change_text(change->low) + " to " + change_text(change->high) : "",
          both && change->limit > 0 ? change_text(1 + change->limit) : "", verdict_label(*change),
          fmt::format("{}", fmt::join(own_cause_texts(*change, each), "; "))},
         change->fails() ? Tone::bad : tone_of(change->verdict),
         change->op == change->name ? "" : change->op});
  }
  return table;
}

Document row_tables(const Outcome& each, size_t most_rows) {
  const Diff& found = each.diff;
  if (!found.total) return {};
  Document document;
  const bool has_both = !operators_are_layers(found);
  if (has_both) add_rows("Layer", found.layers, {}, most_rows, 0, each, document);
  add_rows(has_both ? "Operator" : "Layer", has_both ? found.ops : found.layers,
           {{&*found.total}, {}}, most_rows, most_rows, each, document);
  return document;
}

}  // namespace bench
