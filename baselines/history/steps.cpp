#include "baselines/history/steps.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace bench {
namespace {

// Negative if runs lie between the two, and 0 if one begins where the other ends.
int64_t overlap(const HistoryStep& step, const RowStep& row) {
  return static_cast<int64_t>(std::min(step.after, row.after)) -
         static_cast<int64_t>(std::max(step.before, row.before));
}

// A row moves once in a step, though several kinds of machine may see that.
bool can_join(const HistoryStep& step, const RowStep& row, const Trend& trend) {
  const auto known = std::ranges::find(step.rows, row.row, &RowStep::row);
  return known == step.rows.end() ||
         (known->size * row.size > 0 &&
          trend.runs[known->after].machine != trend.runs[row.after].machine);
}

void join(HistoryStep& step, const RowStep& row, const Trend& trend) {
  if (overlap(step, row) > 0) {
    step.before = std::max(step.before, row.before);
    step.after = std::min(step.after, row.after);
  }
  if (const std::string& machine = trend.runs[row.after].machine;
      std::ranges::count(step.machines, machine) == 0)
    step.machines.push_back(machine);
  if (std::ranges::count(step.rows, row.row, &RowStep::row) == 0) step.rows.push_back(row);
}

// A kind whose baseline moved meanwhile, by a link that another kind measured, cannot tell.
bool was_missed_elsewhere(const HistoryStep& step, const Trend& trend) {
  return std::ranges::any_of(trend.machines(), [&](const std::string& machine) {
    if (std::ranges::count(step.machines, machine) > 0) return false;
    std::vector<Point> own = trend.rows[step.rows[0].row].points;
    std::erase_if(own,
                  [&](const Point& point) { return trend.runs[point.run].machine != machine; });
    const auto next = std::ranges::lower_bound(own, step.after, {}, &Point::run);
    if (next == own.begin() || next == own.end()) return false;
    // It may have run on the same night, before the first kind that showed the step.
    const Point& before =
        *std::prev(std::ranges::upper_bound(own.begin() + 1, next, step.before, {}, &Point::run));
    return next->link_variance < kUnknownVariance &&
           (next->level - before.level) / step.rows[0].size < 0.5;
  });
}

}  // namespace

std::vector<Sighting> sightings_in(const RowTrend& series, size_t row, double z, size_t lasting) {
  constexpr double kSharpErrors = 8;
  std::vector<Sighting> sightings;
  for (const Shift& shift : find_shifts(series.points, z, std::log1p(series.limit / 2), lasting)) {
    const Point& point = series.points[shift.at];
    sightings.push_back({{row, shift.size, series.points[shift.before].run, point.run,
                          -point.ms * std::expm1(-shift.size)},
                         std::abs(shift.size) > kSharpErrors * std::sqrt(point.variance)});
  }
  return sightings;
}

bool contradicts(const RowTrend& series, const RowStep& step) {
  const auto next = std::ranges::lower_bound(series.points, step.after, {}, &Point::run);
  return next != series.points.begin() && next != series.points.end() &&
         (next->level - std::prev(next)->level) / step.size < 0.5;
}

std::vector<HistoryStep> steps_of(std::vector<Sighting> sightings, const Trend& trend) {
  std::ranges::stable_sort(sightings, std::greater(), [&](const Sighting& each) {
    return std::tuple(trend.rows[each.step.row].level == Level::total, std::abs(each.step.added_ms),
                      std::abs(each.step.size));
  });
  std::vector<HistoryStep> steps;
  for (const Sighting& sighting : sightings) {
    const RowStep& row = sighting.step;
    const auto fit = [&](const HistoryStep& step) {
      return can_join(step, row, trend) ? overlap(step, row) : -1;
    };
    const auto best = std::ranges::max_element(steps, {}, fit);
    const bool is_known = best != steps.end() && fit(*best) >= (sighting.is_sharp ? 1 : 0);
    join(is_known ? *best : steps.emplace_back(HistoryStep{row.before, row.after}), row, trend);
  }
  for (HistoryStep& step : steps) {
    if (!was_missed_elsewhere(step, trend)) step.machines.clear();
  }
  std::ranges::stable_sort(steps, {}, &HistoryStep::after);
  return steps;
}

}  // namespace bench
