#include "reports/comparison_document.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "reports/explanations.hpp"
#include "reports/headline.hpp"
#include "reports/modules.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

void add_why(const Outcome& each, Document& document) {
  std::vector<std::string> lines;
  const Changes slower = ranked(each.diff.layers, {RowVerdict::slower});
  const auto explained = std::ranges::find_if(
      slower, [&](const Change* change) { return !own_cause_texts(*change, each).empty(); });
  if (explained != slower.end()) {
    lines.push_back(
        fmt::format("in {}: {}", (*explained)->name, own_cause_texts(**explained, each)[0]));
  }
  for (const Cause& cause : each.diff.total ? each.diff.total->causes : std::vector<Cause>()) {
    // One that has a name is about that layer, and so not said yet.
    if (explained == slower.end() || !cause.name.empty()) lines.push_back(cause_text(cause));
  }
  for (const Change* op : failing(each.diff.ops)) {
    if (!op->causes.empty() && op->causes[0].kind != Cause::Kind::worst_layers &&
        failing(each.diff.layers).empty())
      lines.push_back(fmt::format("in {}: {}", op->name, cause_text(op->causes[0])));
  }
  const Changes added = ranked(each.diff.layers, {RowVerdict::added});
  if (!added.empty() && !added[0]->causes.empty())
    lines.push_back("in " + added[0]->name + ": " + cause_text(added[0]->causes[0]));
  const Changes removed = ranked(each.diff.layers, {RowVerdict::removed});
  if (!added.empty() || !removed.empty()) {
    lines.push_back(
        fmt::format("{} added, {} removed", counted(added.size(), "layer"), removed.size()));
  }
  std::ranges::move(cause_texts(each.diff.differences), std::back_inserter(lines));
  for (const auto& [metric, change, decides] : each.diff.metrics) {
    if (metric->planned != nullptr && change.verdict != RowVerdict::same)
      lines.push_back(metric_text(*metric, change));
    if (decides && change.fails())
      std::ranges::move(cause_texts(change.causes), std::back_inserter(lines));
  }
  if (!lines.empty()) {
    document.emplace_back(
        Paragraph{"What differs, from the base to the code under test (the head):"});
    document.emplace_back(Bullets{lines});
  } else if (each.verdict == Verdict::regression && each.diff.total) {
    document.emplace_back(
        Paragraph{"Nothing differs in the recorded files, shapes, libraries or settings."});
  }
}

void add_failing_operator(const Outcome& each, Document& document) {
  constexpr size_t kMostLayersShown = 5;
  const Changes ops = failing(each.diff.ops);
  if (each.verdict != Verdict::regression || ops.empty() || !failing(each.diff.layers).empty())
    return;
  Changes rows;
  for (const Change& layer : each.diff.layers) {
    if (layer.op == ops[0]->name && layer.added_ms() > 0) rows.push_back(&layer);
  }
  std::ranges::stable_sort(rows, std::greater(), &Change::added_ms);
  rows.resize(std::min(rows.size(), kMostLayersShown));
  rows.insert(rows.begin(), ops[0]);
  append(document, {Paragraph{rows.size() > 1 ? "This operator fails, although no layer does. "
                                                "Below it are its layers that added most:"
                                              : "This operator fails, although no layer does:"},
                    change_table("Row", rows, each)});
}

void add_functions(const Diff& found, Document& document) {
  constexpr size_t kMost = 3;
  Changes rows = failing(found.layers);
  if (rows.empty() && found.total && !found.total->fails()) rows = failing(found.ops);
  if (found.total && (rows.empty() || rows.size() > kMost || rows[0]->functions.empty()))
    rows = {&*found.total};
  for (const MetricChange& each : found.metrics) {
    if (!each.change.functions.empty()) rows.push_back(&each.change);
  }
  for (const Change* row : rows) {
    const Bullets lines = grown_functions(*row, kMost);
    if (lines.items.empty()) continue;
    const bool is_total = found.total && row == &*found.total;
    const std::string place = is_total ? "the whole iteration" : row->name;
    append(document,
           {Paragraph{fmt::format("Where the time went in {}, by sampling:",
                                  row->needs_long_rounds ? "the slowest requests" : place)},
            lines});
  }
}

// The total's is in the headline.
void add_small_slowdowns(const Outcome& each, Document& document) {
  constexpr size_t kMostNamed = 3;
  if (each.verdict != Verdict::pass || !each.diff.total) return;
  std::vector<std::string> parts;
  for (const Change* layer : ranked(each.diff.layers, {RowVerdict::same})) {
    if (parts.size() < kMostNamed && layer->is_slower_within_limit() &&
        layer->added_ms() > each.diff.total->base_ms / 2000)
      parts.push_back(fmt::format("{} is {:.1f}% slower, within the limit of {:.3g}%", layer->name,
                                  100 * (layer->ratio - 1), 100 * layer->limit));
  }
  if (!parts.empty()) document.emplace_back(Paragraph{fmt::format("{}.", fmt::join(parts, "; "))});
}

}  // namespace

Bullets grown_functions(const Change& row, size_t most) {
  Bullets lines;
  for (const FunctionChange& function : row.functions | std::views::take(most))
    lines.items.push_back(fmt::format(
        "{} in {} ({}){}{}", added_text(function.added_ms(), row.head_ms),
        function_text(function.name), place_text(function.library, function.line),
        function.under.empty() ? "" : ", under " + function.under,
        function.base_ms == 0 && function.added_ms() > 1.3 * row.added_ms()
            ? ", which the base did not run; the code that it replaces is not subtracted"
            : ""));
  return lines;
}

Heading case_title(const Outcome& each) {
  if (each.reason.kind == Reason::Kind::no_baseline)
    return {each.id + ": NO BASELINE YET", Tone::unsure};
  if (each.reason.kind == Reason::Kind::first_baseline) return {each.id + ": BASELINE RECORDED"};
  switch (each.verdict) {
    case Verdict::pass: return {each.id + ": PASS", Tone::good};
    case Verdict::regression: return {each.id + ": REGRESSION", Tone::bad};
    case Verdict::error: return {each.id + ": ERROR", Tone::bad};
    case Verdict::skipped: return {each.id + ": SKIPPED", Tone::unsure};
    case Verdict::inconclusive: break;
  }
  return {each.id + ": NO VERDICT", Tone::unsure};
}

std::vector<const Outcome*> worst_first(const Comparison& comparison) {
  std::vector<const Outcome*> cases;
  cases.reserve(comparison.cases.size());
  for (const Outcome& each : comparison.cases) cases.push_back(&each);
  std::ranges::stable_sort(cases, std::greater(), [](const Outcome* each) {
    return std::pair(each->verdict, each->diff.total ? each->diff.total->ratio : 0);
  });
  return cases;
}

Heading verdict_sentence(const Comparison& comparison) {
  if (comparison.cases.size() == 1) return case_title(comparison.cases[0]);
  if (comparison.cases.empty())
    return {"No case was compared, so nothing was checked.", Tone::unsure};
  const std::string all = counted(comparison.cases.size(), "case");
  std::vector<std::string> clauses;
  const auto recorded = std::ranges::count(comparison.cases, Reason::Kind::first_baseline,
                                           [](const Outcome& each) { return each.reason.kind; });
  for (const auto& [verdict, words] :
       {std::pair(Verdict::regression, "regressed"), std::pair(Verdict::error, "failed to run"),
        std::pair(Verdict::inconclusive, "got no verdict")}) {
    auto count = std::ranges::count(comparison.cases, verdict, &Outcome::verdict);
    if (verdict == Verdict::inconclusive) count -= recorded;
    if (count > 0)
      clauses.push_back(fmt::format("{}{} {}", count, clauses.empty() ? " of " + all : "", words));
  }
  if (clauses.empty() && recorded > 0)
    return {fmt::format("Recorded a first baseline for {} of {}.", recorded, all)};
  const auto waived = static_cast<size_t>(std::ranges::count_if(
      comparison.cases, [](const Outcome& each) { return !waived_sentence(each).empty(); }));
  if (clauses.empty() && waived > 0)
    return {
        fmt::format("A slowdown was waived in {} of {}, and nothing else regressed.", waived, all),
        Tone::unsure};
  if (clauses.empty()) return {fmt::format("No regression in {}.", all), Tone::good};
  return {fmt::format("{}.", fmt::join(clauses, ", ")),
          comparison.verdict() == Verdict::inconclusive ? Tone::unsure : Tone::bad};
}

Document opening_notes(const Comparison& comparison) {
  Document notes;
  for (const Outcome& each : comparison.cases) {
    for (const std::string& reason : each.diff.waivers) {
      notes.emplace_back(Paragraph{fmt::format("Waived in {}: {}", each.id, reason), Tone::unsure});
    }
  }
  for (const Outcome& each : comparison.skipped)
    notes.emplace_back(Paragraph{
        fmt::format("Not checked: {}. {}", each.id, reason_text(each.reason)), Tone::unsure});
  return notes;
}

Table overview_table(const std::vector<const Outcome*>& cases) {
  Table table{{{"Case", ColumnKind::text},
               {"Verdict", ColumnKind::text},
               {"Base ms"},
               {"Head ms"},
               {"Change"},
               {"Why", ColumnKind::detail}}};
  for (const Outcome* each : cases) {
    const Heading title = case_title(*each);
    TableRow row{{each->id, title.text.substr(each->id.size() + 2)}, title.tone};
    if (const auto& total = each->diff.total) {
      row.cells.insert(row.cells.end(),
                       {fmt::format("{:.{}f}", total->base_ms, decimals_for(total->base_ms)),
                        fmt::format("{:.{}f}", total->head_ms, decimals_for(total->base_ms)),
                        change_text(total->ratio)});
    }
    row.cells.resize(table.columns.size());
    row.cells.back() = deciding_reason(*each);
    table.rows.push_back(std::move(row));
  }
  return table;
}

Document case_answer(const Outcome& each) {
  constexpr size_t kMostUnchecked = 10;
  constexpr size_t kMostModules = 15;
  Document document = {Paragraph{first_line(headline(each))}};
  append(document, listing_in(headline(each)));
  if (each.diff.total && each.reason) document.emplace_back(Paragraph{reason_text(each.reason)});
  if (const std::string rates = token_rates(each); !rates.empty())
    document.emplace_back(Paragraph{rates});
  add_small_slowdowns(each, document);
  add_why(each, document);
  add_failing_operator(each, document);
  if (Tree modules = module_tree(each, true);
      !modules.items.empty() && modules.items.size() <= kMostModules)
    append(document, {Paragraph{"The slower modules, each with all that runs inside it:"},
                      std::move(modules)});
  add_functions(each.diff, document);
  for (const Reason& reason : each.not_checked | std::views::take(kMostUnchecked))
    document.emplace_back(Paragraph{"Not checked: " + reason_text(reason), Tone::unsure});
  if (each.not_checked.size() > kMostUnchecked)
    document.emplace_back(Paragraph{fmt::format("The JSON lists {} more that were not checked.",
                                                each.not_checked.size() - kMostUnchecked),
                                    Tone::unsure});
  for (const std::string& warning : warning_texts(each))
    document.emplace_back(Paragraph{"Warning: " + warning, Tone::unsure});
  return document;
}

Document case_commands(const Outcome& each) {
  Document document;
  if (!each.reproduce.empty()) document.emplace_back(ShellLine{each.reproduce, "sh", "Reproduce:"});
  if (!each.waiver.empty()) {
    document.emplace_back(
        ShellLine{each.waiver, "json", "Accept, with a reason, in the suite's \"waivers\":"});
  } else if (!each.accept.empty()) {
    document.emplace_back(ShellLine{
        each.accept, "sh", each.verdict == Verdict::regression ? "Accept:" : "Record one:"});
  }
  if ((each.reproduce + each.accept).find("\"$") != std::string::npos)
    document.emplace_back(Paragraph{
        "Values that may be secrets are given as variables there. Set them in your shell first.",
        Tone::faint, 6, 6});
  return document;
}

Document comparison_document(const Comparison& comparison, size_t most_rows) {
  Document document = opening_notes(comparison);
  const std::vector<const Outcome*> cases = worst_first(comparison);
  for (const Outcome* each : cases) {
    document.emplace_back(case_title(*each));
    append(document, case_answer(*each));
    append(document, row_tables(*each, most_rows));
    append(document, case_method(*each));
    append(document, case_commands(*each));
  }
  if (cases.size() != 1) append(document, {verdict_sentence(comparison), overview_table(cases)});
  return document;
}

std::string write_comparison_json(const Comparison& comparison, RawSamples raw) {
  return comparison_text(comparison, raw,
                         {cause_text, reason_text, headline, not_checked_texts, warning_texts});
}

}  // namespace bench
