#include "reports/history_document.hpp"

#include <fmt/format.h>

#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>

#include "baselines/formats/json.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

constexpr size_t kMostFindings = 12;

std::string sparkline(const std::vector<Point>& all) {
  constexpr std::array<const char*, 8> kBars = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr size_t kMostBars = 60;
  // So that noise does not look like a change.
  constexpr double kLeastRange = 0.06;
  const std::span<const Point> points = std::span(all).last(std::min(all.size(), kMostBars));
  const auto [low, high] = std::ranges::minmax(points, {}, &Point::level);
  std::string line;
  for (const Point& point : points) {
    line += kBars[static_cast<size_t>(7.99 * (point.level - low.level) /
                                      std::max(high.level - low.level, kLeastRange))];
  }
  return line;
}

// Whether the row only stepped along with the total.
bool echoes_total(const RowTrend& total, const RowTrend& row, const Shift& shift) {
  return std::ranges::any_of(total.shifts, [&](const Shift& whole) {
    return total.points[whole.at].run == row.points[shift.at].run &&
           std::abs(shift.size - whole.size) < std::log1p(row.limit / 2);
  });
}

Table cut(Table table, Document& notes) {
  if (table.rows.size() <= kMostFindings) return table;
  notes.emplace_back(
      Paragraph{fmt::format("{} more are in --format json.", table.rows.size() - kMostFindings),
                Tone::faint});
  table.rows.resize(kMostFindings);
  return table;
}

// The total's first, and then the largest: in milliseconds if the records have those.
Table step_table(const Trend& trend) {
  std::vector<std::pair<std::tuple<bool, double, double>, TableRow>> steps;
  for (const RowTrend& row : trend.rows) {
    for (const Shift& shift : row.shifts) {
      if (row.level != Level::total && echoes_total(trend.rows[0], row, shift)) continue;
      const Point& point = row.points[shift.at];
      const Record& run = trend.runs[point.run];
      const double added_ms = -point.ms * std::expm1(-shift.size);
      steps.push_back(
          {{row.level == Level::total, std::abs(added_ms), std::abs(shift.size)},
           {{row.name, name_of(kLevels, row.level), change_text(std::exp(shift.size)),
             point.ms > 0 ? fmt::format("{:+.3f}", added_ms) : "", run.date.substr(0, 10),
             step_place(trend, row, shift), fmt::format("{}", fmt::join(run.causes, "; "))},
            shift.size > 0 ? Tone::bad : Tone::good}});
    }
  }
  std::ranges::stable_sort(steps, std::greater(), [](const auto& step) { return step.first; });
  Table table{{{"Change point", ColumnKind::text},
               {"Level", ColumnKind::text},
               {"Step"},
               {"Added ms"},
               {"Date", ColumnKind::text},
               {"Between", ColumnKind::text},
               {"What differed", ColumnKind::detail}}};
  for (auto& step : steps) table.rows.push_back(std::move(step.second));
  return table;
}

Paragraph pin_note(const Trend& trend) {
  if (!trend.is_pinned)
    return {
        "Drift was not checked, since this case has no pinned build. To check it from now on, run "
        "`bench baseline pin` with the case's flags.",
        Tone::unsure};
  const std::string pin = trend.pin_date.empty()
                              ? "A build is pinned"
                              : "A build was pinned on " + trend.pin_date.substr(0, 10);
  if (trend.is_drift_checked()) return {pin + "."};
  return {pin + ", but drift was not checked: " + drift_gap_text(trend.gap), Tone::unsure};
}

}  // namespace

std::string drift_gap_text(DriftGap gap) {
  if (gap == DriftGap::too_wide)
    return "its interval reaches past the limit. Raise the case's budget, or use a quieter "
           "machine.";
  if (gap == DriftGap::bad_records)
    return "some of its records are damaged or dated in the future. Remove those from the store's "
           "history.";
  return "the newest run did not take turns with it, or with a build that was compared with it. "
         "Run `bench baseline restore`, and then `bench gate --record`.";
}

std::string step_place(const Trend& trend, const RowTrend& row, const Shift& shift) {
  const size_t before = row.points[shift.at - 1].run;
  const size_t after = row.points[shift.at].run;
  if (trend.runs[before].commit.empty() || trend.runs[after].commit.empty())
    return fmt::format("runs {} and {}", before + 1, after + 1);
  return trend.commit_range(row, shift);
}

Document trend_findings(const Trend& trend) {
  Table drifts{{{"Drifted", ColumnKind::text},
                {"Level", ColumnKind::text},
                {"Drift"},
                {"Interval"},
                {"Limit"}}};
  const Table shifts = step_table(trend);
  Document document = {pin_note(trend)};
  for (const RowTrend& row : trend.rows) {
    if (const auto& drift = row.drift) {
      const std::string interval = change_text(drift->low) + " to " + change_text(drift->high);
      if (row.level == Level::total) {
        document.emplace_back(
            Paragraph{fmt::format("{} of the total: {} ({}) against {}.",
                                  trend.is_pinned ? "Drift" : "Change", change_text(drift->ratio),
                                  interval, trend.drift_basis),
                      drift->exceeds ? Tone::bad : Tone::plain});
      }
      if (drift->exceeds)
        drifts.rows.push_back({{row.name, name_of(kLevels, row.level), change_text(drift->ratio),
                                interval, change_text(1 + row.limit)},
                               Tone::bad});
    }
  }
  if (shifts.rows.empty())
    document.emplace_back(
        Paragraph{trend.rows.empty()
                      ? "There is no trend, since no run had a reference build to take turns with."
                      : "No change point."});
  if (trend.undecided_runs() > 0)
    document.emplace_back(
        Paragraph{fmt::format("No verdict in the last {}.", counted(trend.undecided_runs(), "run")),
                  Tone::unsure});
  for (const Table& table : {drifts, shifts}) {
    Document notes;
    if (!table.rows.empty()) document.emplace_back(cut(table, notes));
    append(document, notes);
  }
  return document;
}

Table run_table(const Trend& trend, size_t most) {
  std::vector<std::string> levels(trend.runs.size());
  std::vector<std::string> times(trend.runs.size());
  for (const Point& point : trend.rows.empty() ? std::vector<Point>() : trend.rows[0].points) {
    levels[point.run] = change_text(std::exp(point.level));
    if (point.ms > 0) times[point.run] = fmt::format("{:.3f}", point.ms);
  }
  Table table{{{"Run", ColumnKind::text},
               {"Commit", ColumnKind::text},
               {"Total"},
               {"ms"},
               {"Verdict", ColumnKind::text},
               {"Machine", ColumnKind::text}}};
  for (size_t at = trend.runs.size(); at-- > 0 && table.rows.size() < most;) {
    const Record& run = trend.runs[at];
    table.rows.push_back({{run.date, run.commit.substr(0, 10), levels[at], times[at],
                           name_of(kVerdicts, run.verdict), run.machine}});
  }
  return table;
}

Document history_document(const std::vector<Trend>& trends) {
  constexpr size_t kLastRuns = 8;
  Document document;
  for (const Trend& trend : trends) {
    document.emplace_back(
        Heading{fmt::format("{}: {}", trend.id, counted(trend.runs.size(), "run")),
                trend.has_drifted() ? Tone::bad : Tone::plain});
    if (!trend.rows.empty() && !trend.rows[0].points.empty())
      document.emplace_back(Paragraph{sparkline(trend.rows[0].points)});
    append(document, trend_findings(trend));
    document.emplace_back(run_table(trend, kLastRuns));
  }
  return document;
}

std::string write_history_json(const std::vector<Trend>& trends) {
  Json json = Format{"bench-history", 1}.header();
  json["cases"] = Json::array();
  for (const Trend& trend : trends) {
    Json each = {{"id", trend.id},
                 {"drifted", trend.has_drifted()},
                 {"drift_checked", trend.is_drift_checked()},
                 {"drift_basis", trend.drift_basis},
                 {"runs", Json::array()},
                 {"change_points", Json::array()},
                 {"drift", Json::array()}};
    for (const Record& run : trend.runs) {
      each["runs"].push_back({{"date", run.date},
                              {"commit", run.commit},
                              {"machine", run.machine},
                              {"verdict", name_of(kVerdicts, run.verdict)}});
    }
    for (const RowTrend& row : trend.rows) {
      const std::string level = name_of(kLevels, row.level);
      for (size_t at = 0; row.level == Level::total && at < row.points.size(); ++at)
        each["runs"][row.points[at].run]["ratio"] = std::exp(row.points[at].level);
      for (const Shift& shift : row.shifts) {
        each["change_points"].push_back({{"name", row.name},
                                         {"level", level},
                                         {"run", row.points[shift.at].run},
                                         {"ratio", std::exp(shift.size)},
                                         {"commits", trend.commit_range(row, shift)}});
      }
      if (const auto& drift = row.drift) {
        each["drift"].push_back({{"name", row.name},
                                 {"level", level},
                                 {"ratio", drift->ratio},
                                 {"low", drift->low},
                                 {"high", drift->high},
                                 {"exceeds", drift->exceeds}});
      }
    }
    json["cases"].push_back(each);
  }
  return json_text(json);
}

}  // namespace bench
