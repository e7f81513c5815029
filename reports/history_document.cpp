#include "reports/history_document.hpp"

#include <fmt/format.h>

#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/parsing.hpp"
#include "baselines/formats/json.hpp"
#include "reports/history_summary.hpp"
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

Table cut(Table table, size_t most, Document& notes) {
  if (table.rows.size() <= most) return table;
  notes.emplace_back(
      Paragraph{fmt::format("{} that changed less are in --format json.", table.rows.size() - most),
                Tone::faint});
  table.rows.resize(most);
  return table;
}

std::string cause_in(const Record& run, const RowTrend& row) {
  const auto found = std::ranges::find_if(run.rows, [&](const RowRatio& each) {
    return each.level == row.level && each.name == row.name;
  });
  return found == run.rows.end() ? "" : found->cause;
}

// A record's causes are against its baseline, so those of a step are the ones that came or went.
std::vector<std::string> changed_causes(const Record& before, const Record& after,
                                        const std::vector<std::string>& old_causes,
                                        const std::vector<std::string>& new_causes) {
  std::vector<std::string> changed;
  for (const std::string& cause : new_causes) {
    if (!cause.empty() && std::ranges::count(old_causes, cause) == 0) changed.push_back(cause);
  }
  for (const std::string& cause : old_causes) {
    if (!cause.empty() && before.base_build == after.base_build &&
        std::ranges::count(new_causes, cause) == 0)
      changed.push_back("no longer: " + cause);
  }
  return changed;
}

std::string row_cause(const Trend& trend, const RowStep& step) {
  const Record& before = trend.runs[step.before];
  const Record& after = trend.runs[step.after];
  const RowTrend& row = trend.rows[step.row];
  const std::vector<std::string> causes =
      changed_causes(before, after, {cause_in(before, row)}, {cause_in(after, row)});
  return causes.empty() ? "" : causes[0];
}

std::string commit_range(const Trend& trend, const HistoryStep& step) {
  const auto commit = [&](size_t at) {
    return trend.runs[at].commit.empty() ? "?" : short_commit(trend.runs[at]);
  };
  return commit(step.before) + ".." + commit(step.after);
}

bool is_one_commit(const History& history, const Record& before, const Record& after) {
  const auto parent = history.parents.find(after.commit);
  return parent != history.parents.end() && parent->second == before.commit;
}

std::string place_of(const History& history, const Trend& trend, const HistoryStep& step) {
  const Record& before = trend.runs[step.before];
  const Record& after = trend.runs[step.after];
  if (before.commit.empty() || after.commit.empty())
    return fmt::format("between the runs {} and {}", step.before + 1, step.after + 1);
  if (before.commit == after.commit)
    return fmt::format("with no new commit after {}", short_commit(after));
  return is_one_commit(history, before, after) ? "at the commit " + short_commit(after)
                                               : "in the commits " + commit_range(trend, step);
}

bool needs_bisection(const History& history, const Record& before, const Record& after) {
  return is_hash(before.commit) && is_hash(after.commit) && before.commit != after.commit &&
         !is_one_commit(history, before, after);
}

std::string bisect_range(const Trend& trend, const HistoryStep& step) {
  return fmt::format("bench bisect {} {} {}", short_commit(trend.runs[step.before]),
                     short_commit(trend.runs[step.after]), trend.runs[step.after].flags);
}

// Its limit is lowered if the step would pass.
std::string bisect_command(const Trend& trend, const HistoryStep& step) {
  const RowTrend& row = trend.rows[step.rows[0].row];
  std::string command = bisect_range(trend, step);
  const Metric* metric = metric_of_row(row.level, row.name);
  std::string_view flag = row.level == Level::total ? "threshold" : "op-threshold";
  if (metric != nullptr && metric->limit != nullptr)
    flag = metric->has_totals_limit() ? "threshold" : metric->limit->flag;
  if (row.level == Level::layer) {
    flag = "layer-threshold";
    command += " " + shell_flag("layer", row.name);
  }
  const double half = std::expm1(step.rows[0].size) / 2;
  return fmt::format("{} --{} {:.3g}", command, flag, 100 * std::min(half, row.limit));
}

// The layers say all that their operators would.
Table step_table(const Trend& trend, const HistoryStep& step) {
  Table table{{{"What moved", ColumnKind::text},
               {"Level", ColumnKind::text},
               {"Step"},
               {"Added"},
               {"Why", ColumnKind::detail}}};
  const bool has_layers = std::ranges::any_of(
      step.rows, [&](const RowStep& each) { return trend.rows[each.row].level == Level::layer; });
  for (const RowStep& each : step.rows) {
    const RowTrend& row = trend.rows[each.row];
    const Metric* metric = metric_of_row(row.level, row.name);
    if (row.level == Level::op && metric == nullptr && has_layers) continue;
    table.rows.push_back(
        {{row.name, metric == nullptr ? name_of(kLevels, row.level) : "metric",
          change_text(std::exp(each.size)),
          each.added_ms == 0
              ? ""
              : fmt::format("{:+.{}f} {}", each.added_ms, decimals_for(std::abs(each.added_ms)),
                            metric == nullptr ? "ms" : metric->shown_unit()),
          row_cause(trend, each)},
         each.size > 0 ? Tone::bad : Tone::good});
  }
  return table;
}

// Newest first.
Table run_table(const Trend& trend, size_t most) {
  Table table{{{"Run", ColumnKind::text},
               {"Commit", ColumnKind::text},
               {"Total"},
               {"ms"},
               {"Verdict", ColumnKind::text},
               {"Machine", ColumnKind::text}}};
  for (size_t at = trend.runs.size(); at-- > 0 && table.rows.size() < most;) {
    const Record& run = trend.runs[at];
    const Point* point = trend.rows.empty() ? nullptr : trend.rows[0].point_of(at);
    table.rows.push_back(
        {{run.date, short_commit(run), point == nullptr ? "" : change_text(std::exp(point->level)),
          point == nullptr || point->ms == 0
              ? ""
              : fmt::format("{:.{}f}", point->ms, decimals_for(point->ms)),
          name_of(kVerdicts, run.verdict), run.machine}});
  }
  return table;
}

Json change_points_json(const Trend& trend) {
  Json points = Json::array();
  for (const HistoryStep& step : trend.steps) {
    for (const RowStep& each : step.rows) {
      const RowTrend& row = trend.rows[each.row];
      Json& point = points.emplace_back(Json{{"name", row.name},
                                             {"level", name_of(kLevels, row.level)},
                                             {"run", step.after},
                                             {"ratio", std::exp(each.size)},
                                             {"commits", commit_range(trend, step)}});
      FieldWriter{point}.optional("machines", step.machines);
      FieldWriter{point}.optional("cause", row_cause(trend, each));
    }
  }
  return points;
}

Paragraph pin_note(const Trend& trend) {
  const std::string pin = trend.pin_date.empty()
                              ? "A build is pinned"
                              : "A build was pinned on " + trend.pin_date.substr(0, 10);
  if (trend.is_drift_checked()) return {pin + "."};
  return {pin + ", but drift was not checked" + on_machine(trend, trend.drift_machine) + ": " +
              drift_gap_text(trend.gap),
          Tone::unsure};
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

std::string on_machine(const Trend& trend, const std::string& machine) {
  return trend.kinds.size() > 1 ? " on " + machine : "";
}

Document failure_findings(const History& history, const Trend& trend) {
  Document document;
  for (const MachineStanding* kind : trend.failing_kinds()) {
    const HistoryStep onset{kind->last_pass.value_or(0), kind->failing_since.value_or(0)};
    const Record& first = trend.runs[onset.after];
    document.emplace_back(Paragraph{
        fmt::format("It has been failing{} since {}{}. {}", on_machine(trend, kind->machine),
                    day_of(first), first.reason.empty() ? "" : ": " + first.reason,
                    kind->last_pass ? "That began " + place_of(history, trend, onset) + "."
                                    : "It has never passed there."),
        Tone::bad});
    if (kind->last_pass && needs_bisection(history, trend.runs[onset.before], first))
      document.emplace_back(ShellLine{bisect_range(trend, onset), "sh", "To find the commit:"});
  }
  return document;
}

std::string step_size_text(const Trend& trend, const HistoryStep& step) {
  return trend.rows[step.rows[0].row].name + " " + change_text(std::exp(step.rows[0].size));
}

Document step_document(const History& history, const Trend& trend, const HistoryStep& step) {
  constexpr size_t kMostRows = 8;
  const Record& before = trend.runs[step.before];
  const Record& after = trend.runs[step.after];
  Document document = {Heading{fmt::format("{}: {}, {}", day_of(after), step_size_text(trend, step),
                                           place_of(history, trend, step)),
                               step.is_slower() ? Tone::bad : Tone::good}};
  if (!step.machines.empty())
    document.emplace_back(Paragraph{fmt::format(
        "It was seen on {}, and on no other kind of machine.", fmt::join(step.machines, " and "))});
  const Record& earlier = trend.runs[step.rows[0].before];
  const Record& later = trend.runs[step.rows[0].after];
  std::vector<std::string> causes = changed_causes(earlier, later, earlier.causes, later.causes);
  if (earlier.machine != later.machine)
    causes.push_back(fmt::format("machine: {} -> {}", earlier.machine, later.machine));
  if (!causes.empty()) document.emplace_back(Bullets{causes});
  Document notes;
  document.emplace_back(cut(step_table(trend, step), kMostRows, notes));
  append(document, notes);
  if (step.is_slower() && needs_bisection(history, before, after))
    append(document, {Paragraph{"To find the commit:"}, ShellLine{bisect_command(trend, step)}});
  return document;
}

Document drift_findings(const Trend& trend) {
  Document document;
  if (trend.is_pinned) document.emplace_back(pin_note(trend));
  if (trend.rows.empty())
    document.emplace_back(
        Paragraph{"There is no trend, since no run had a reference build to take turns with."});
  std::vector<std::pair<double, TableRow>> drifted;
  for (const RowTrend& row : trend.rows) {
    const auto& drift = row.drift;
    if (!drift) continue;
    const std::string interval = change_text(drift->low) + " to " + change_text(drift->high);
    if (row.level == Level::total)
      document.emplace_back(Paragraph{
          fmt::format("{} of the total{}: {} ({}) against {}.",
                      trend.is_pinned ? "Drift" : "Change", on_machine(trend, trend.drift_machine),
                      change_text(drift->ratio), interval, trend.drift_basis),
          drift->exceeds ? Tone::bad : Tone::plain});
    // Without times, the ratios rank the rows.
    const double ms = row.points.empty() || row.points.back().ms == 0 ? 1 : row.points.back().ms;
    if (drift->exceeds)
      drifted.push_back({ms * (1 - (1 / drift->ratio)),
                         {{row.name, name_of(kLevels, row.level), change_text(drift->ratio),
                           interval, change_text(1 + row.limit)},
                          Tone::bad}});
  }
  std::ranges::stable_sort(drifted, std::greater(), &std::pair<double, TableRow>::first);
  Table table{{{"Drifted", ColumnKind::text},
               {"Level", ColumnKind::text},
               {"Drift"},
               {"Interval"},
               {"Limit"}}};
  for (auto& each : drifted) table.rows.push_back(std::move(each.second));
  Document notes;
  if (!table.rows.empty()) document.emplace_back(cut(table, kMostFindings, notes));
  append(document, notes);
  return document;
}

Document history_document(const History& history) {
  constexpr size_t kLastRuns = 8;
  if (history.trends.empty()) return {};
  const HistorySummary summary = summarise(history);
  Document document = {summary.verdict};
  for (const Concern& concern : summary.concerns) document.emplace_back(concern.table);
  append(document, summary.notes);
  for (const size_t at : summary.order) {
    const Trend& trend = history.trends[at];
    document.emplace_back(
        Heading{fmt::format("{}: {}, {}", trend.id, counted(trend.runs.size(), "run"),
                            summary.states[at].text),
                summary.states[at].tone});
    if (!trend.rows.empty() && !trend.rows[0].points.empty())
      document.emplace_back(Paragraph{sparkline(trend.rows[0].points)});
    append(document, failure_findings(history, trend));
    append(document, drift_findings(trend));
    document.emplace_back(run_table(trend, kLastRuns));
    if (trend.steps.empty() && !trend.rows.empty())
      document.emplace_back(Paragraph{"No change point."});
    for (const HistoryStep& step :
         trend.steps | std::views::reverse | std::views::take(kMostFindings))
      append(document, step_document(history, trend, step));
    if (trend.steps.size() > kMostFindings)
      document.emplace_back(Paragraph{
          fmt::format("{} older steps are in --format json.", trend.steps.size() - kMostFindings),
          Tone::faint});
  }
  return document;
}

std::string write_history_json(const History& history) {
  Json json = Format{"bench-history", 1}.header();
  json["cases"] = Json::array();
  for (const Trend& trend : history.trends) {
    Json each = {{"id", trend.id},
                 {"drifted", trend.has_drifted()},
                 {"drift_checked", trend.is_drift_checked()},
                 {"drift_basis", trend.drift_basis},
                 {"drift_machine", trend.drift_machine},
                 {"failing_on", Json::array()},
                 {"runs", Json::array()},
                 {"change_points", change_points_json(trend)},
                 {"drift", Json::array()}};
    for (const MachineStanding* kind : trend.failing_kinds())
      each["failing_on"].push_back(kind->machine);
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
