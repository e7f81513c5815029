#include "reports/html/history_data.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "reports/history_document.hpp"

namespace bench::html {
namespace {

// These bound what a long history adds to the page.
constexpr size_t kRecentRuns = 30;
constexpr size_t kRunsBesideAStep = 3;
constexpr size_t kOlderRunsOfAMetric = 60;
constexpr size_t kLargestRows = 30;
constexpr size_t kRowsOfAStep = 8;

// In hundredths of a percent.
int64_t change_of(double logarithm) { return std::llround(1e4 * std::expm1(logarithm)); }

// By row: the runs before the recent ones that the page holds. The total has all.
std::map<size_t, std::set<size_t>> chosen_rows(const Trend& trend) {
  std::map<size_t, std::set<size_t>> chosen;
  std::vector<size_t> layers;
  for (size_t at = 0; at < trend.rows.size(); ++at) {
    const RowTrend& row = trend.rows[at];
    if (row.points.empty()) continue;
    if (row.level == Level::total || metric_of_row(row.level, row.name) != nullptr) {
      const size_t stride =
          row.level == Level::total ? 1 : (row.points.size() / kOlderRunsOfAMetric) + 1;
      for (size_t point = 0; point < row.points.size(); point += stride)
        chosen[at].insert(row.points[point].run);
    } else if (row.level == Level::layer) {
      layers.push_back(at);
    }
  }
  std::ranges::stable_sort(layers, std::greater(), [&](size_t at) {
    const RowTrend& row = trend.rows[at];
    const bool has_failed = std::expm1(row.points.back().log_ratio) > row.limit;
    return std::pair(has_failed || (row.drift && row.drift->exceeds), row.points.back().ms);
  });
  for (const size_t at : std::span(layers).first(std::min(layers.size(), kLargestRows)))
    chosen.try_emplace(at);
  for (const HistoryStep& step : trend.steps) {
    for (const RowStep& each :
         std::span(step.rows).first(std::min(step.rows.size(), kRowsOfAStep))) {
      for (size_t run = each.before - std::min(each.before, kRunsBesideAStep);
           run <= each.after + kRunsBesideAStep; ++run)
        chosen[each.row].insert(run);
    }
  }
  return chosen;
}

Json row_data(const Trend& trend, const RowTrend& row, const std::set<size_t>& older_runs) {
  const Metric* metric = metric_of_row(row.level, row.name);
  Json points = Json::array();
  size_t last = 0;
  for (const Point& point : row.points) {
    if (point.run + kRecentRuns < trend.runs.size() && !older_runs.contains(point.run)) continue;
    points.insert(points.end(),
                  {point.run - std::exchange(last, point.run), change_of(point.level),
                   change_of(point.log_ratio), std::stod(fmt::format("{:.4g}", point.ms))});
  }
  Json causes = Json::object();
  for (size_t run = 0; run < trend.runs.size(); ++run) {
    for (const RowRatio& each : trend.runs[run].rows) {
      if (each.level == row.level && each.name == row.name)
        causes[std::to_string(run)] = each.cause;
    }
  }
  return {{"name", metric == nullptr ? row.name : std::string(metric->title)},
          {"level", metric == nullptr ? name_of(kLevels, row.level) : "metric"},
          {"unit", metric == nullptr ? "ms" : metric->shown_unit()},
          {"limit", 100 * row.limit},
          {"points", points},
          {"causes", causes}};
}

}  // namespace

Nights::Nights(const std::vector<Trend>& trends) {
  for (const Trend& trend : trends) {
    for (const Record& run : trend.runs) {
      const auto [entry, is_new] = indices_.try_emplace({day_of(run), run.commit}, firsts_.size());
      if (is_new) firsts_.push_back(&run);
      if (run.date < firsts_[entry->second]->date) firsts_[entry->second] = &run;
    }
  }
  std::ranges::stable_sort(firsts_, {}, &Record::date);
  for (size_t at = 0; at < firsts_.size(); ++at)
    indices_[{day_of(*firsts_[at]), firsts_[at]->commit}] = at;
}

size_t Nights::index_of(const Record& run) const { return indices_.at({day_of(run), run.commit}); }

Json case_data(const Trend& trend, const Nights& nights) {
  const std::vector<std::string> machines = trend.machines();
  Json data = {{"machines", machines},    {"nights", Json::array()}, {"kinds", Json::array()},
               {"notes", Json::object()}, {"steps", Json::array()},  {"rows", Json::array()}};
  std::string verdicts;
  for (size_t at = 0; at < trend.runs.size(); ++at) {
    const Record& run = trend.runs[at];
    data["nights"].push_back(nights.index_of(run));
    data["kinds"].push_back(std::ranges::find(machines, run.machine) - machines.begin());
    verdicts += std::string(name_of(kVerdicts, run.verdict))[0];
    std::vector<std::string> notes = run.causes;
    if (!run.reason.empty()) notes.insert(notes.begin(), run.reason);
    if (!notes.empty()) data["notes"][std::to_string(at)] = notes;
  }
  data["verdicts"] = verdicts;
  data["worst"] = trend.runs.empty() ? 0 : trend.worst_run();
  if (!trend.pin_date.empty())
    data["pinned"] = std::ranges::lower_bound(trend.runs, trend.pin_date, {}, &Record::date) -
                     trend.runs.begin();
  for (const auto& [at, older_runs] : chosen_rows(trend)) {
    for (const HistoryStep& step : trend.steps) {
      const auto moved = std::ranges::find(step.rows, at, &RowStep::row);
      if (moved != step.rows.end())
        data["steps"].push_back(
            {{"row", data["rows"].size()}, {"run", step.after}, {"size", change_of(moved->size)}});
    }
    data["rows"].push_back(row_data(trend, trend.rows[at], older_runs));
  }
  return data;
}

}  // namespace bench::html
