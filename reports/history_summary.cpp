#include "reports/history_summary.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "reports/wording.hpp"

namespace bench {
namespace {

// A step is news for so long.
constexpr int64_t kRecentDays = 30;
// A kind of machine that the others have outlived for so long is taken to be out of use.
constexpr int64_t kDaysUntilRetired = 90;

Concern concern(std::string title, std::vector<Column> columns) {
  columns.insert(columns.begin(), {std::move(title), ColumnKind::text});
  return {{std::move(columns)}};
}

// Older records do not say why they failed, but a step may.
std::string failure_text(const Trend& trend, const MachineStanding& kind) {
  std::string text = trend.runs[kind.last_failure].reason;
  for (const HistoryStep& step : trend.steps) {
    if (text.empty() && step.after >= kind.failing_since && step.is_slower())
      text = step_size_text(trend, step);
  }
  return text;
}

class Summariser {
 public:
  explicit Summariser(const History& history) : trends_(history.trends), today_(history.today) {
    summary_.states.assign(trends_.size(), {"passing", Tone::plain});
    for (size_t at = 0; at < trends_.size(); ++at) {
      add_news(at);
      // The gravest state is set last.
      add_doubt(at);
      add_drift(at);
      add_errors(at);
      add_failures(at);
    }
  }

  HistorySummary take() {
    summary_.verdict = verdict();
    for (Concern* each : {&failing_, &broken_, &drifted_, &undecided_, &slower_, &faster_}) {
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

  int64_t age_of(const Record& run) const { return today_ - day_number(run.date); }

  std::string machine_cell(size_t at, const std::string& machine) const {
    return trends_[at].kinds.size() > 1 ? machine : "";
  }

  void add_failures(size_t at) {
    const Trend& trend = trends_[at];
    for (const MachineStanding* kind : trend.failing_kinds()) {
      if (age_of(trend.runs[kind->last_run]) > kCurrentDays) continue;
      const Record& first = trend.runs[kind->failing_since.value_or(0)];
      add(failing_, at,
          {day_of(first), short_commit(first), std::to_string(kind->failed_runs),
           failure_text(trend, *kind), machine_cell(at, kind->machine)},
          Tone::bad);
      summary_.states[at] = {"failing", Tone::bad};
    }
  }

  void add_errors(size_t at) {
    const Trend& trend = trends_[at];
    for (const MachineStanding& kind : trend.kinds) {
      const Record& last = trend.runs[kind.last_run];
      if (last.verdict != Verdict::error || age_of(last) > kCurrentDays) continue;
      add(broken_, at,
          {day_of(trend.runs[kind.undecided_since]), last.reason, machine_cell(at, kind.machine)},
          Tone::bad);
      summary_.states[at] = {"cannot run", Tone::bad};
    }
  }

  void add_drift(size_t at) {
    for (const RowTrend& row : trends_[at].rows) {
      if (!row.drift || !row.drift->exceeds) continue;
      add(drifted_, at,
          {row.name, change_text(row.drift->ratio), change_text(1 + row.limit),
           machine_cell(at, trends_[at].drift_machine)},
          Tone::bad);
      summary_.states[at] = {"drifted", Tone::bad};
      return;
    }
  }

  void add_doubt(size_t at) {
    const Trend& trend = trends_[at];
    const auto doubt = [&](const std::string& since, const std::string& why,
                           const std::string& machine) {
      add(undecided_, at, {since, why, machine_cell(at, machine)}, Tone::unsure);
      summary_.states[at] = {"not checked", Tone::unsure};
    };
    if (trend.runs.empty()) return doubt("", "No run was recorded.", "");
    for (const MachineStanding& kind : trend.kinds) {
      const Record& last = trend.runs[kind.last_run];
      if (age_of(last) - age_of(trend.runs.back()) > kDaysUntilRetired) {
        summary_.notes.emplace_back(
            Paragraph{fmt::format("{} last ran on {} on {}. That kind of machine no longer counts.",
                                  trend.id, kind.machine, day_of(last)),
                      Tone::faint});
      } else if (age_of(last) >= kind.days_until_missed) {
        doubt(day_of(last),
              "No run was recorded since. Its job may have stopped, or it may have left the suite.",
              kind.machine);
      } else if (kind.undecided_runs > 0 && last.verdict != Verdict::error) {
        doubt(day_of(trend.runs[kind.undecided_since]),
              fmt::format("No verdict in the last {}.{}{}", counted(kind.undecided_runs, "run"),
                          last.reason.empty() ? "" : " ", last.reason),
              kind.machine);
      } else if (trend.is_pinned && !trend.is_drift_checked() &&
                 kind.machine == trend.drift_machine) {
        doubt("", "Drift was not checked: " + drift_gap_text(trend.gap), kind.machine);
      }
    }
  }

  // A slowdown that was taken back is no news, and neither is its end.
  void add_news(size_t at) {
    const Trend& trend = trends_[at];
    std::vector<const HistoryStep*> recent;
    for (const HistoryStep& step : trend.steps) {
      if (age_of(trend.runs[step.after]) > kRecentDays) continue;
      const RowStep& lead = step.rows[0];
      if (std::erase_if(recent, [&](const HistoryStep* earlier) {
            return earlier->rows[0].row == lead.row &&
                   std::abs(earlier->rows[0].size + lead.size) <
                       std::log1p(trend.rows[lead.row].limit / 2);
          }) == 0)
        recent.push_back(&step);
    }
    const std::vector<const MachineStanding*> failing = trend.failing_kinds();
    for (const HistoryStep* step : recent) {
      if (step->is_slower() && !failing.empty() && step->after >= failing[0]->failing_since)
        continue;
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
          std::tuple(&broken_, "cannot run", "cannot run"),
          std::tuple(&drifted_, "has drifted", "have drifted"),
          std::tuple(&undecided_, "was not checked", "were not checked")}) {
      if (const size_t count = std::set(each->cases.begin(), each->cases.end()).size(); count > 0)
        clauses.push_back(fmt::format("{}{} {}", count, clauses.empty() ? " of " + all : "",
                                      count == 1 ? one : several));
    }
    if (clauses.empty()) return {fmt::format("Nothing is failing in {}.", all), Tone::good};
    return {fmt::format("{}.", fmt::join(clauses, ", ")),
            failing_.cases.empty() && broken_.cases.empty() && drifted_.cases.empty() ? Tone::unsure
                                                                                      : Tone::bad};
  }

  const std::vector<Trend>& trends_;
  int64_t today_;
  HistorySummary summary_;
  const Column since_ = {"Since", ColumnKind::text};
  const Column why_ = {"Why", ColumnKind::detail};
  const Column machine_ = {"Machine", ColumnKind::detail};
  Concern failing_ = concern(
      "Failing now", {since_, {"At commit", ColumnKind::text}, {"Failed runs"}, why_, machine_});
  Concern broken_ = concern("Cannot run", {since_, why_, machine_});
  Concern drifted_ =
      concern("Drifted from its pin", {{"Row", ColumnKind::text}, {"Drift"}, {"Limit"}, machine_});
  Concern undecided_ = concern("Not checked", {since_, why_, machine_});
  const std::vector<Column> step_columns_ = {
      {"On", ColumnKind::text}, {"Step", ColumnKind::text}, {"Where", ColumnKind::detail}};
  Concern slower_ = concern("Got slower, and passes", step_columns_);
  Concern faster_ = concern("Got faster", step_columns_);
};

}  // namespace

HistorySummary summarise(const History& history) { return Summariser(history).take(); }

}  // namespace bench
