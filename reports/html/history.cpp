#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "base/parsing.hpp"
#include "reports/history_summary.hpp"
#include "reports/html/chart.hpp"
#include "reports/html/history_data.hpp"
#include "reports/html/markup.hpp"
#include "reports/wording.hpp"

namespace bench::html {
namespace {

constexpr size_t kNightsInOverview = 45;
constexpr size_t kMostSteps = 12;

std::string anchor_of(size_t trend) { return fmt::format("case{}", trend + 1); }

// JSON that cannot end the element that holds it.
std::string inert(const Json& data) {
  std::string text;
  for (const char letter : json_line(data)) {
    if (letter == '<') {
      text += "\\u003c";
    } else {
      text += letter;
    }
  }
  return text;
}

// What comes between the repository's address and a commit's hash.
std::string commit_address(const std::string& remote) {
  if (remote.empty()) return {};
  if (remote.find("gitlab") != std::string::npos) return remote + "/-/commit/";
  return remote + (remote.find("bitbucket.org") == std::string::npos ? "/commit/" : "/commits/");
}

const char* style_of_night(Verdict verdict) {
  if (verdict == Verdict::pass) return "steady";
  return verdict == Verdict::inconclusive ? "unsure" : "bad";
}

class HistoryPage {
 public:
  explicit HistoryPage(const History& history)
      : history_(history),
        summary_(summarise(history)),
        nights_(history.trends),
        first_night_(nights_.size() - std::min(nights_.size(), kNightsInOverview)) {}

  std::string write() const {
    std::string opening;
    for (const Concern& concern : summary_.concerns) {
      std::vector<RowExtras> links;
      links.reserve(concern.cases.size());
      for (const size_t at : concern.cases) links.push_back({.link = anchor_of(at)});
      // On a narrow screen the titles of columns are only buttons that sort.
      Table cases = concern.table;
      opening += blocks({Heading{std::exchange(cases.columns[0].title, "Case")}});
      opening += table(cases, links);
    }
    std::string cases;
    for (const size_t at : summary_.order) cases += case_section(at);
    Json nights = Json::array();
    for (size_t at = 0; at < nights_.size(); ++at) {
      const Record& run = nights_.first_run(at);
      nights.push_back({day_of(run), is_hash(run.commit) ? run.commit : ""});
    }
    const Json shared = {{"nights", nights}, {"commits", commit_address(history_.remote)}};
    return page(summary_.verdict, opening + blocks(summary_.notes),
                {{"overview", "All cases by night", overview()},
                 {"cases", "Each case",
                  render("history.html", {{"cases_html", cases}, {"data_html", inert(shared)}})}},
                "history.js");
  }

 private:
  // A box for each stretch of nights with one verdict, since a box for each would be slow to open.
  std::string strip(const Trend& trend) const {
    constexpr double kHeight = 16;
    const Scale across{static_cast<double>(first_night_), static_cast<double>(nights_.size())};
    std::map<size_t, Verdict> verdicts;
    for (const Record& run : trend.runs) {
      if (const size_t night = nights_.index_of(run); night >= first_night_)
        verdicts[night] = std::max(verdicts[night], run.verdict);
    }
    Chart chart(kHeight);
    for (auto first = verdicts.begin(), last = first; first != verdicts.end(); first = ++last) {
      while (std::next(last) != verdicts.end() && std::next(last)->first == last->first + 1 &&
             std::next(last)->second == first->second)
        ++last;
      const std::string from = day_of(nights_.first_run(first->first));
      const std::string to = day_of(nights_.first_run(last->first));
      chart.box(across(static_cast<double>(first->first)),
                across(static_cast<double>(last->first) + 1), 0, kHeight,
                style_of_night(first->second),
                fmt::format("{}: {}", from == to ? from : from + " to " + to,
                            name_of(kVerdicts, first->second)));
    }
    for (const HistoryStep& step : trend.steps) {
      const size_t night = nights_.index_of(trend.runs[step.after]);
      if (night >= first_night_)
        chart.text(across(static_cast<double>(night) + 0.5), 12, step.is_slower() ? "▲" : "▼",
                   "middle", day_of(trend.runs[step.after]) + ": " + step_size_text(trend, step));
    }
    return chart.svg("The verdicts by night.", "nights");
  }

  std::string overview() const {
    if (nights_.size() == 0) return {};
    Table cases{{{"Case", ColumnKind::text}, {"Now", ColumnKind::text}, {"Last ms"}, {"Change"}}};
    std::vector<RowExtras> extras;
    for (const size_t at : summary_.order) {
      const Trend& trend = history_.trends[at];
      TableRow row{{trend.id, summary_.states[at].text, "", ""}, summary_.states[at].tone};
      if (!trend.rows.empty() && !trend.rows[0].points.empty()) {
        const Point* worst = trend.rows[0].point_of(trend.worst_run());
        const Point& last = worst == nullptr ? trend.rows[0].points.back() : *worst;
        if (last.ms > 0) row.cells[2] = fmt::format("{:.{}f}", last.ms, decimals_for(last.ms));
        row.cells[3] = change_text(std::exp(last.level));
      }
      cases.rows.push_back(std::move(row));
      extras.push_back({.picture_html = strip(trend), .link = anchor_of(at)});
    }
    return legend({{"pass", "steady"}, {"regression", "bad"}, {"no verdict", "unsure"}}) +
           blocks({Paragraph{"▲ is a lasting step up in time, and ▼ one down. The change is since "
                             "the first baseline. Click a case's name, or one of its nights.",
                             Tone::faint}}) +
           render("overview.html",
                  {{"first", first_night_},
                   {"count", nights_.size() - first_night_},
                   {"table_html",
                    table(cases, extras,
                          fmt::format("{} to {}", day_of(nights_.first_run(first_night_)),
                                      day_of(nights_.first_run(nights_.size() - 1))))}});
  }

  Json step_entry(const Trend& trend, const HistoryStep& step) const {
    Json commits = Json::array();
    for (const auto& [word, run] :
         {std::pair("Before", step.before), std::pair("After", step.after)}) {
      if (!history_.remote.empty() && is_hash(trend.runs[run].commit))
        commits.push_back({{"word", word},
                           {"address", commit_address(history_.remote) + trend.runs[run].commit},
                           {"hash", short_commit(trend.runs[run])}});
    }
    return {{"body_html", blocks(step_document(history_, trend, step))},
            {"run", step.after},
            {"commits", commits}};
  }

  std::string case_section(size_t at) const {
    const Trend& trend = history_.trends[at];
    Json steps = Json::array();
    for (const HistoryStep& step : trend.steps | std::views::reverse | std::views::take(kMostSteps))
      steps.push_back(step_entry(trend, step));
    return render("case.html", {{"anchor", anchor_of(at)},
                                {"id", trend.id},
                                {"state", summary_.states[at].text},
                                {"tone", class_of(summary_.states[at].tone)},
                                {"is_open", history_.trends.size() == 1},
                                {"drift_html", blocks(failure_findings(history_, trend)) +
                                                   blocks(drift_findings(trend))},
                                {"steps", steps},
                                {"has_more", trend.steps.size() > kMostSteps},
                                {"data_html", inert(case_data(trend, nights_))}});
  }

  const History& history_;
  HistorySummary summary_;
  Nights nights_;
  size_t first_night_;
};

}  // namespace
}  // namespace bench::html

namespace bench {

std::string write_history_html(const History& history) {
  if (!history.trends.empty()) return html::HistoryPage(history).write();
  return html::page(
      summarise({}).verdict,
      html::blocks({Paragraph{"`bench gate --record` adds a run to the history. Drift was not "
                              "checked: `bench baseline pin` pins the build for that."}}),
      {});
}

}  // namespace bench
