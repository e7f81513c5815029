#include "reports/summary.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "reports/comparison_document.hpp"
#include "reports/explanations.hpp"
#include "reports/headline.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

constexpr size_t kMostInSummary = 3;
constexpr size_t kDetailIndent = 6;

using Lines = std::vector<std::string>;

std::string verdict_word(const Outcome& each) {
  return each.verdict == Verdict::regression ? "FAIL"
                                             : case_title(each).text.substr(each.id.size() + 2);
}

std::string how_it_was_timed(const Evidence& evidence) {
  if (evidence.method == Method::stored) return ", by stored times";
  return evidence.is_on_one_thread ? ", on one thread" : "";
}

// What follows the case's name.
std::string result_text(const Outcome& each) {
  if (!each.diff.total) return first_line(headline(each));
  if (is_judged_by_benchmark(each))
    return tally_of_benchmarks(each) + how_it_was_timed(each.evidence);
  const Change& total = *each.diff.total;
  const std::string change =
      total.ratio >= 2
          ? fmt::format("{:.1f}x as slow", total.ratio)
          : fmt::format("{} ({} to {}), limit {:.3g}%", change_text(total.ratio),
                        change_text(total.low), change_text(total.high), 100 * total.limit);
  return fmt::format("{}  {}{}", times_text(total.base_ms, total.head_ms), change,
                     how_it_was_timed(each.evidence));
}

std::string function_clause(const Change& row) {
  if (row.functions.empty()) return {};
  const FunctionChange& first = row.functions[0];
  const std::string under = first.under.empty() ? "" : ", under " + first.under;
  if (first.name.empty()) return "in " + first.library + under;
  return fmt::format("in {} ({}){}", function_text(first.name),
                     place_text(first.library, first.line), under);
}

std::string row_line(const Change& row, const Outcome& each) {
  Lines parts = {fmt::format("{}: {} ({})", row.name, added_text(row.added_ms(), row.head_ms),
                             row.ratio > 0 ? change_text(row.ratio) : "new"),
                 function_clause(row)};
  std::erase(parts, "");
  const Lines causes = own_cause_texts(row, each);
  return fmt::format("{}{}.", fmt::join(parts, ", "), causes.empty() ? "" : "; " + causes[0]);
}

void add_slower_rows(const Outcome& each, const Change& total, Lines& lines) {
  const bool has_one_row = each.diff.layers.size() == 1;
  const bool is_suite = is_judged_by_benchmark(each) ||
                        (has_one_row && each.evidence.head.info.traits.has_independent_rows);
  Changes rows = is_suite ? failing_most(each.diff.layers) : failing(each.diff.layers);
  if (rows.empty()) rows = failing(each.diff.ops);
  if (!is_suite && total.fails() && (has_one_row || rows.empty() || is_broad(each, total))) {
    if (!has_one_row) lines.push_back(blame(each, total));
    if (const Lines causes = rows.empty() ? Lines() : own_cause_texts(*rows[0], each);
        !causes.empty() && std::ranges::count(cause_texts(total.causes), causes[0]) == 0)
      lines.push_back(fmt::format("In {}: {}.", rows[0]->name, causes[0]));
    const Change& sampled = has_one_row && total.functions.empty() ? each.diff.layers[0] : total;
    if (!sampled.functions.empty())
      lines.push_back(fmt::format("Most was added {}.", function_clause(sampled)));
    return;
  }
  for (const Change* row : rows | std::views::take(kMostInSummary))
    lines.push_back(row_line(*row, each));
  if (rows.size() > kMostInSummary)
    lines.push_back(
        fmt::format("{} {} slower too.",
                    counted(rows.size() - kMostInSummary, is_suite ? "more benchmark" : "more row"),
                    rows.size() > kMostInSummary + 1 ? "are" : "is"));
}

void add_what_failed(const Outcome& each, const Change& total, Lines& lines) {
  const Diff& found = each.diff;
  if (found.outputs.fails) lines.push_back(outputs_text(found.outputs));
  if (total.fails()) add_slower_rows(each, total, lines);
  Lines causes = cause_texts(total.causes);
  for (const MetricChange& metric : found.metrics) {
    if (!metric.decides || !metric.change.fails()) continue;
    lines.push_back(metric_sentence(metric, total));
    std::ranges::move(cause_texts(metric.change.causes), std::back_inserter(causes));
  }
  if (!causes.empty()) lines.push_back(fmt::format("Why: {}.", fmt::join(causes, "; ")));
  if (!total.fails()) add_slower_rows(each, total, lines);
}

Lines details_of(const Outcome& each) {
  constexpr size_t kMostUnchecked = 10;
  const Diff& found = each.diff;
  const bool fails = each.verdict == Verdict::regression;
  Lines lines;
  for (const std::string& line : {fails ? "" : waived_sentence(each), token_rates(each)}) {
    if (!line.empty()) lines.push_back(line);
  }
  if (found.total && fails) add_what_failed(each, *found.total, lines);
  if (is_judged_by_benchmark(each) && !gains_of_benchmarks(each).empty())
    lines.push_back(gains_of_benchmarks(each));
  if (found.total && each.reason) lines.push_back(reason_text(each.reason));
  for (const std::string& reason : found.waivers)
    lines.push_back((fails ? "Waived only in part: " : "Waived: ") + reason);
  for (const Reason& reason : each.not_checked | std::views::take(fails ? 0 : kMostUnchecked))
    lines.push_back("Not checked: " + reason_text(reason));
  if (!fails && each.not_checked.size() > kMostUnchecked)
    lines.emplace_back("The JSON lists more that was not checked.");
  for (const std::string& warning : warning_texts(each)) lines.push_back("Warning: " + warning);
  if (each.verdict != Verdict::pass || found.outputs.verdict == OutputsVerdict::different) {
    for (const Cause& cause : found.differences | std::views::take(kMostInSummary))
      lines.push_back("Differs: " + cause_text(cause));
    if (found.differences.size() > kMostInSummary)
      lines.back() += fmt::format(" (and {} more)", found.differences.size() - kMostInSummary);
  }
  for (std::string& line : lines) line = first_line(line);
  return lines;
}

Document listing_and_commands(const Outcome& each) {
  Document document = listing_in(each.reason ? reason_text(each.reason) : "");
  append(document, case_commands(each));
  return document;
}

std::vector<const Outcome*> all_cases(const Comparison& comparison) {
  std::vector<const Outcome*> cases = worst_first(comparison);
  for (const Outcome& each : comparison.skipped) cases.push_back(&each);
  return cases;
}

std::string summary_markdown(const Comparison& comparison, size_t most_listed,
                             size_t most_detailed) {
  const std::vector<const Outcome*> cases = all_cases(comparison);
  Document document = {verdict_sentence(comparison)};
  Table table{
      {{"Verdict", ColumnKind::text}, {"Case", ColumnKind::text}, {"Result", ColumnKind::text}}};
  for (const Outcome* each : cases | std::views::take(most_listed))
    table.rows.push_back({{verdict_word(*each), each->id, result_text(*each)}});
  document.push_back(cases.size() == 1 ? Block(Paragraph{result_text(*cases[0])}) : Block(table));
  for (const Outcome* each : cases | std::views::take(most_detailed)) {
    Document own = listing_and_commands(*each);
    if (Lines lines = details_of(*each); !lines.empty())
      own.insert(own.begin(), Bullets{std::move(lines)});
    if (!own.empty() && cases.size() > 1) document.emplace_back(case_title(*each));
    append(document, own);
  }
  if (most_detailed < cases.size())
    document.emplace_back(Paragraph{fmt::format(
        "To fit a comment, some of what there is on {} is left to the HTML and JSON reports.",
        counted(cases.size() - most_detailed, "case"))});
  return write_markdown(document);
}

}  // namespace

Document summary_document(const Comparison& comparison) {
  constexpr size_t kWidestName = 32;
  const std::vector<const Outcome*> cases = all_cases(comparison);
  size_t width = 0;
  for (const Outcome* each : cases) width = std::max(width, std::min(each->id.size(), kWidestName));
  Document document;
  for (const Outcome* each : cases) {
    document.emplace_back(Paragraph{
        fmt::format("{}  {:<{}}  {}", verdict_word(*each), each->id, width, result_text(*each)),
        case_title(*each).tone, 0, kDetailIndent});
    for (const std::string& line : details_of(*each))
      document.emplace_back(Paragraph{line, Tone::plain, kDetailIndent, kDetailIndent});
    append(document, listing_and_commands(*each));
  }
  if (comparison.cases.size() != 1) document.emplace_back(verdict_sentence(comparison));
  return document;
}

std::string write_summary_markdown(const Comparison& comparison, size_t room) {
  size_t listed = comparison.cases.size() + comparison.skipped.size();
  for (size_t detailed = listed;;) {
    std::string text = summary_markdown(comparison, listed, detailed);
    if (text.size() < room || listed == 0) return text;
    if (detailed <= 10) listed /= 2;
    detailed = std::min(listed, detailed > 10 ? detailed / 2 : detailed);
  }
}

}  // namespace bench
