#include "reports/history_summary.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <ranges>

#include "reports/wording.hpp"

namespace bench {
namespace {

// A step is news for so long.
constexpr int64_t kRecentDays = 30;
// A case whose gate ends in an error records nothing.
constexpr int64_t kDaysUntilMissed = 3;

int64_t day_number(const Record& run) {
  constexpr int64_t kSecondsPerDay = 86'400;
  std::tm parts{};
  ::strptime(run.date.c_str(), "%F", &parts);
  return ::timegm(&parts) / kSecondsPerDay;
}

Concern concern(std::string title, std::vector<Column> columns) {
  columns.insert(columns.begin(), {std::move(title), ColumnKind::text});
  return {{std::move(columns)}};
}

// Older records do not say why they failed, but a step may.
std::string failure_text(const Trend& trend, size_t since) {
  const std::span<const Record> runs = std::span(trend.runs).subspan(since);
  const Record& last =
      *std::ranges::find(runs | std::views::reverse, Verdict::regression, &Record::verdict);
  std::string text = last.reason;
  for (const HistoryStep& step : trend.steps) {
    if (text.empty() && step.after >= since && step.is_slower()) text = step_size_text(trend, step);
  }
  if (std::ranges::count(runs, Verdict::pass, &Record::verdict) == 0) return text;
  return fmt::format("{}{}on {}; it passes on other machines", text, text.empty() ? "" : ", ",
                     last.machine);
}

class Summariser {
 public:
  explicit Summariser(const std::vector<Trend>& trends) : trends_(trends) {
    for (const Trend& trend : trends) {
      if (!trend.runs.empty()) today_ = std::max(today_, day_number(trend.runs.back()));
    }
    summary_.states.assign(trends.size(), {"passing", Tone::plain});
    for (size_t at = 0; at < trends.size(); ++at) {
      add_news(at);
      // The gravest state is set last.
      add_doubt(at);
      add_drift(at);
      add_failure(at);
    }
  }

  HistorySummary take() {
    summary_.verdict = verdict();
    for (Concern* each : {&failing_, &drifted_, &undecided_, &slower_, &faster_}) {
      for (const size_t at : each->cases) list(at);
      if (!each->cases.empty()) summary_.concerns.push_back(std::move(*each));
    }
    for (size_t at = 0; at < trends_.size(); ++at) list(at);
    const auto unpinned = std::ranges::count(trends_, false, &Trend::is_pinned);
    if (unpinned > 0)
      summary_.notes.emplace_back(Paragraph{
          fmt::format(
              "Drift was not checked in {} of {}, for lack of a pinned build. Drift adds up "
              "the small steps that each passed the gate. `bench baseline pin` pins "
              "today's baseline of a case.",
              unpinned, counted(trends_.size(), "case")),
          Tone::faint});
    return std::move(summary_);
  }

 private:
  void list(size_t at) {
    if (std::ranges::count(summary_.order, at) == 0) summary_.order.push_back(at);
  }

  void add(Concern& to, size_t at, std::vector<std::string> cells, Tone tone) {
    cells.insert(cells.begin(), trends_[at].id);
    to.table.rows.push_back({std::move(cells), tone});
    to.cases.push_back(at);
  }

  bool is_missed(const Trend& trend) const {
    return trend.runs.empty() || today_ - day_number(trend.runs.back()) >= kDaysUntilMissed;
  }

  void add_failure(size_t at) {
    const Trend& trend = trends_[at];
    const std::optional<size_t> since = trend.failing_since();
    if (!since || today_ - day_number(trend.runs.back()) > kRecentDays) return;
    const auto count = std::ranges::count(std::span(trend.runs).subspan(*since),
                                          Verdict::regression, &Record::verdict);
    add(failing_, at,
        {day_of(trend.runs[*since]), short_commit(trend.runs[*since]), std::to_string(count),
         failure_text(trend, *since)},
        Tone::bad);
    summary_.states[at] = {"failing", Tone::bad};
  }

  void add_drift(size_t at) {
    for (const RowTrend& row : trends_[at].rows) {
      if (!row.drift || !row.drift->exceeds) continue;
      add(drifted_, at, {row.name, change_text(row.drift->ratio), change_text(1 + row.limit)},
          Tone::bad);
      summary_.states[at] = {"drifted", Tone::bad};
      return;
    }
  }

  void add_doubt(size_t at) {
    const Trend& trend = trends_[at];
    const size_t count = trend.undecided_runs();
    if (is_missed(trend)) {
      add(undecided_, at,
          {trend.runs.empty() ? "" : day_of(trend.runs.back()),
           "No run was recorded since. It may end in an error, or have left the suite."},
          Tone::unsure);
    } else if (count > 0) {
      add(undecided_, at,
          {day_of(trend.runs[trend.runs.size() - count]),
           fmt::format("No verdict in the last {}.{}{}", counted(count, "run"),
                       trend.runs.back().reason.empty() ? "" : " ", trend.runs.back().reason)},
          Tone::unsure);
    } else if (trend.is_pinned && !trend.is_drift_checked()) {
      add(undecided_, at, {"", "Drift was not checked: " + drift_gap_text(trend.gap)},
          Tone::unsure);
    } else {
      return;
    }
    summary_.states[at] = {"not checked", Tone::unsure};
  }

  // A slowdown that was taken back is no news, and neither is its end.
  void add_news(size_t at) {
    const Trend& trend = trends_[at];
    std::vector<const HistoryStep*> recent;
    for (const HistoryStep& step : trend.steps) {
      if (today_ - day_number(trend.runs[step.after]) > kRecentDays) continue;
      const RowStep& lead = step.rows[0];
      if (std::erase_if(recent, [&](const HistoryStep* earlier) {
            return earlier->rows[0].row == lead.row &&
                   std::abs(earlier->rows[0].size + lead.size) <
                       std::log1p(trend.rows[lead.row].limit / 2);
          }) == 0)
        recent.push_back(&step);
    }
    for (const HistoryStep* step : recent) {
      if (step->is_slower() && step->after >= trend.failing_since().value_or(SIZE_MAX)) continue;
      add(step->is_slower() ? slower_ : faster_, at,
          {day_of(trend.runs[step->after]), step_size_text(trend, *step),
           step->machines.empty() ? "" : fmt::format("on {}", fmt::join(step->machines, "; "))},
          step->is_slower() ? Tone::unsure : Tone::good);
    }
  }

  Heading verdict() const {
    if (trends_.empty()) return {"Nothing was checked: there is no history yet.", Tone::unsure};
    const std::string all = counted(trends_.size(), "case");
    std::vector<std::string> clauses;
    for (const auto& [each, one, several] :
         {std::tuple(&failing_, "is failing", "are failing"),
          std::tuple(&drifted_, "has drifted", "have drifted"),
          std::tuple(&undecided_, "was not checked", "were not checked")}) {
      if (const size_t count = each->cases.size(); count > 0)
        clauses.push_back(fmt::format("{}{} {}", count, clauses.empty() ? " of " + all : "",
                                      count == 1 ? one : several));
    }
    if (clauses.empty()) return {fmt::format("Nothing is failing in {}.", all), Tone::good};
    return {fmt::format("{}.", fmt::join(clauses, ", ")),
            failing_.cases.empty() && drifted_.cases.empty() ? Tone::unsure : Tone::bad};
  }

  const std::vector<Trend>& trends_;
  // That of the newest run, so that a page says the same whenever it is made.
  int64_t today_ = INT32_MIN;
  HistorySummary summary_;
  Concern failing_ = concern("Failing now", {{"Since", ColumnKind::text},
                                             {"At commit", ColumnKind::text},
                                             {"Failed runs"},
                                             {"Why", ColumnKind::detail}});
  Concern drifted_ =
      concern("Drifted from its pin", {{"Row", ColumnKind::text}, {"Drift"}, {"Limit"}});
  Concern undecided_ =
      concern("Not checked", {{"Since", ColumnKind::text}, {"Why", ColumnKind::detail}});
  const std::vector<Column> step_columns_ = {
      {"On", ColumnKind::text}, {"Step", ColumnKind::text}, {"Where", ColumnKind::detail}};
  Concern slower_ = concern("Got slower, and passes", step_columns_);
  Concern faster_ = concern("Got faster", step_columns_);
};

}  // namespace

HistorySummary summarise(const std::vector<Trend>& trends) { return Summariser(trends).take(); }

}  // namespace bench
