#include "reports/html/report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/placeholders.hpp"
#include "baselines/model/statistics.hpp"
#include "reports/advice.hpp"
#include "reports/comparison_document.hpp"
#include "reports/explanations.hpp"
#include "reports/html/parts.hpp"
#include "reports/modules.hpp"
#include "reports/result_formats.hpp"
#include "reports/sweep.hpp"
#include "reports/wording.hpp"

namespace bench::html {
namespace {

// These keep the page of a large suite or trace quick to open.
constexpr size_t kFullCases = 6;
constexpr size_t kMostTableRows = 1000;
constexpr size_t kTimelineMarks = 12'000;

Strings facts_of(const CaseInfo& info) {
  Strings facts;
  for (const Properties* properties : {&info.config, &info.environment.facts}) {
    for (const auto& [name, value] : *properties) facts[name] = property_text(value);
  }
  for (const auto& [name, version] : info.environment.libraries) facts[name] = version;
  for (const auto& [name, value] : info.environment.settings) facts[name] = value_to_show(value);
  for (const auto& [name, id] : info.environment.build_ids)
    facts["build of " + name] = id.substr(0, 12);
  return facts;
}

std::string modules_figure(const Tree& modules) {
  return figure("Modules", "Each with all that runs inside it, per iteration.", blocks({modules}));
}

struct Report {
  std::string opening;
  std::string changes;
  std::string times;
  std::string timelines;
  std::string environments;
  bool several = false;

  // With several cases each has a fold of its own, and the first and a device's are open.
  void add(std::string& section, const std::string& title, const CaseInfo& info,
           const std::string& body_html) const {
    const bool is_open = section.empty() || info.traits.is_device;
    section += several ? folded(title, body_html, is_open) : body_html;
  }

  void add_comparison(const Comparison& comparison) {
    const std::vector<const Outcome*> cases = worst_first(comparison);
    opening += blocks(opening_notes(comparison));
    std::vector<RowExtras> links(cases.size());
    for (size_t rank = 0; rank < cases.size(); ++rank)
      links[rank].link = fmt::format("case{}", rank + 1);
    if (cases.size() > 1) opening += table(overview_table(cases), links);
    for (size_t rank = 0; rank < cases.size(); ++rank) {
      const Outcome& each = *cases[rank];
      const bool in_full = rank < kFullCases;
      const bool has_answer = cases.size() == 1 || each.verdict != Verdict::pass ||
                              !warning_texts(each).empty() || !each.not_checked.empty() ||
                              !each.diff.total;
      if (has_answer) add_answer(each, in_full, cases.size() > 1, links[rank].link);
      if (!each.diff.total) continue;
      const std::string body = (in_full ? change_charts(each) + flame_graph(each) +
                                              modules_figure(module_tree(each, false))
                                        : "") +
                               change_tables(each, in_full) + table(metric_table(each));
      add(changes, case_title(each).text, each.evidence.head.info,
          has_answer ? body : anchored(links[rank].link, body));
      add(times, each.id, each.evidence.head.info, time_charts(each));
      add(environments, each.id, each.evidence.head.info,
          blocks(case_method(each)) + environment_table({{"Base", &each.evidence.base.info},
                                                         {"Head", &each.evidence.head.info}}));
    }
  }

  void add_answer(const Outcome& each, bool open, bool titled, const std::string& anchor) {
    constexpr size_t kMostBlamed = 5;
    Document answer = case_answer(each);
    std::vector<const Change*> blamed =
        ranked(each.diff.layers, {RowVerdict::slower, RowVerdict::waived, RowVerdict::added});
    blamed.resize(std::min(blamed.size(), kMostBlamed));
    answer.emplace_back(change_table("Layer", blamed, each));
    append(answer, case_commands(each));
    std::string text = blocks(answer);
    if (std::ranges::any_of(each.diff.metrics, [](const MetricChange& metric) {
          return metric.metric->quantile > 0 && metric.decides && metric.change.fails();
        }))
      text = blocks({answer[0]}) + distribution_figure(each) +
             blocks({answer.begin() + 1, answer.end()});
    opening += titled ? folded(case_title(each).text, anchored(anchor, text), open) : text;
  }

  void add_result(const Result& result, View view) {
    opening += ranking(result) + scaling_charts(result);
    for (size_t rank = 0; rank < result.cases.size(); ++rank) {
      const Case& each = result.cases[rank];
      view.top = std::min(view.top, rank < kFullCases ? kMostTableRows : 20);
      const Selection selection = select(each, view);
      Document summary = case_opening(each);
      summary[0] = Paragraph{std::get<Heading>(summary[0]).text};
      append(summary, case_totals(each.info, selection));
      append(summary, advice(each, result));
      for (const std::string& warning : each.info.warnings)
        summary.emplace_back(Paragraph{"Warning: " + warning, Tone::unsure});
      opening += several ? folded(each.info.id, blocks(summary),
                                  result.cases.size() <= 2 && result.ranking.empty())
                         : blocks(summary);
      const std::string cut =
          selection.layers.size() == view.top ? fmt::format(" (the first {})", view.top) : "";
      const std::string bars = timeline(each, view.iteration, kTimelineMarks / result.cases.size());
      const std::string bars_anchor = bars.empty() ? "" : fmt::format("timeline{}", rank + 1);
      const auto rows_by = [&](Grouping by) {
        const Table rows = result_table(selection, by);
        return table(rows, std::vector(rows.rows.size(), RowExtras{.link = bars_anchor}));
      };
      add(times, each.info.id, each.info,
          anchored(fmt::format("times{}", rank + 1), time_charts(each, bars_anchor)) +
              (rank < kFullCases ? modules_figure(module_tree(each, 1e-4)) : "") +
              (operators_are_layers(each) ? "" : rows_by(Grouping::op)) +
              folded("Functions in each layer", rows_by(Grouping::function)) +
              folded("Every layer" + cut, rows_by(Grouping::layer),
                     !several || operators_are_layers(each)));
      add(timelines, each.info.id, each.info, anchored(bars_anchor, bars));
      add(environments, each.info.id, each.info, environment_table({{"Value", &each.info}}));
    }
  }
};

Heading result_sentence(const Result& result) {
  if (!result.ranking.empty()) return {winner_sentence(result)};
  // The two cases of a trace are its host and its device, where the network ran.
  const bool is_one_run = result.cases.size() == 1 ||
                          (result.cases.size() == 2 && result.cases[1].info.traits.is_device &&
                           result.cases[1].info.id == device_id(result.cases[0].info.id));
  if (!is_one_run) return {"Times of " + counted(result.cases.size(), "case")};
  const Case& only = result.cases.back();
  std::string text = fmt::format("{} takes {} an iteration", only.info.id,
                                 time_text(to_ms(median(iteration_times(only)))));
  const Selection selection = select(only, {});
  if (selection.ops.empty()) return {text};
  const OpStats& most = *std::ranges::max_element(selection.ops, {}, &OpStats::typical);
  const double share = selection.percent_of_iteration(most.typical);
  text += fmt::format(", {:.{}f}% of it in {}", share, share < 1 ? 1 : 0, most.name);
  if (const double outside = selection.percent_of_iteration(selection.outside_operators);
      outside >= kNotableOutside)
    text += fmt::format(" and {:.0f}% outside any operator", outside);
  return {text};
}

}  // namespace

std::string environment_table(const std::vector<std::pair<std::string, const CaseInfo*>>& sides) {
  Table facts{{{"Fact", ColumnKind::text}}};
  std::map<std::string, std::vector<std::string>> values;
  for (size_t at = 0; at < sides.size(); ++at) {
    facts.columns.push_back({sides[at].first, ColumnKind::text});
    for (const auto& [name, value] : facts_of(*sides[at].second))
      values.try_emplace(name, sides.size()).first->second[at] = value;
  }
  facts.columns.push_back({"", ColumnKind::text});
  for (auto& [name, cells] : values) {
    const bool differs = cells.front() != cells.back() && name != "date";
    cells.insert(cells.begin(), name);
    cells.emplace_back(differs ? "differs" : "");
    facts.rows.push_back({cells, differs ? Tone::unsure : Tone::plain});
  }
  std::ranges::stable_partition(facts.rows,
                                [](const TableRow& row) { return row.tone == Tone::unsure; });
  return table(facts);
}

}  // namespace bench::html

namespace bench {

std::string write_html(const Comparison& comparison, const Result& result, const View& view) {
  html::Report report;
  report.several = comparison.cases.size() + result.cases.size() > 1;
  report.add_comparison(comparison);
  report.add_result(result, view);
  const bool judged = !comparison.cases.empty() || !comparison.skipped.empty();
  return html::page(
      judged ? verdict_sentence(comparison) : html::result_sentence(result), report.opening,
      {{"changes", "What changed", report.changes},
       {"times", "Where the time goes", report.times},
       {"timeline", "Timeline", report.timelines},
       {"environment", judged ? "Method and environments" : "Environment", report.environments}});
}

}  // namespace bench
