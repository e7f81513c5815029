#include "reports/view.hpp"

#include <algorithm>
#include <set>

namespace bench {
namespace {

template <typename Stats>
void arrange(std::vector<Stats>& rows, const View& view) {
  std::ranges::stable_sort(rows, std::less(), [&](const Stats& row) {
    double value = sort_value(row.time, view.sort_by.value_or(SortKey::order));
    if constexpr (requires { row.typical; }) value = view.sort_by ? value : row.typical;
    return view.ascending ? value : -value;
  });
  if (rows.size() > view.top) rows.resize(view.top);
}

std::vector<IterationStats> iteration_stats(const Case& result, const std::set<std::string>& ops) {
  std::vector<IterationStats> all;
  for (const Iteration* iteration : result.iterations()) {
    IterationStats stats{.number = all.size() + 1};
    stats.time.add(result.info.ns(iteration->duration));
    for (const Span& span : iteration->spans) {
      const Row& row = result.info.rows[span.row];
      const bool slower =
          stats.slowest == nullptr || result.info.ns(layer_time(row, span)) > stats.slowest_ns;
      if (!slower || row.role != RowRole::layer || !ops.contains(row.op)) continue;
      stats.slowest = &row;
      stats.slowest_ns = result.info.ns(layer_time(row, span));
    }
    all.push_back(stats);
  }
  return all;
}

const Change* find_change(const std::vector<Change>& changes, const std::string& name) {
  const auto found = std::ranges::find(changes, name, &Change::name);
  return found == changes.end() ? nullptr : &*found;
}

}  // namespace

double Selection::percent(const CallStats& time) const {
  return op_time == 0 ? 0 : 100 * time.total / op_time;
}

double Selection::percent_of_iteration(double typical) const {
  return typical_whole == 0 ? 0 : 100 * typical / typical_whole;
}

const std::pair<double, double>* Selection::both_directions(const Row& row) const {
  const auto found = directions.find(row.phase == Phase::backward ? row.serves : row.name);
  return found == directions.end() ? nullptr : &found->second;
}

std::optional<RoofShare> roof_share(const LayerStats& layer) {
  const Row& row = *layer.row;
  if (roof_ns(row) <= 0 || layer.median <= 0) return std::nullopt;
  return RoofShare{roof_ns(row) / layer.median, is_compute_bound(row) ? "compute" : "memory"};
}

const Change* Selection::change_of(const OpStats& op) const {
  return baseline == nullptr ? nullptr : find_change(baseline->diff.ops, op.name);
}

const Change* Selection::change_of(const LayerStats& layer) const {
  return baseline == nullptr ? nullptr : find_change(baseline->diff.layers, layer.row->name);
}

bool operators_are_layers(const Case& result) {
  return std::ranges::all_of(result.info.rows, [](const Row& row) {
    return row.role == RowRole::annotation || (row.role == RowRole::layer && row.name == row.op);
  });
}

std::vector<OpStats> matching_ops(const Case& result, const std::string& wanted) {
  std::vector<OpStats> ops = aggregate_ops(result);
  const bool exact = std::ranges::count(ops, wanted, &OpStats::name) > 0;
  std::erase_if(ops, [&](const OpStats& op) {
    return exact ? op.name != wanted : op.name.find(wanted) == std::string::npos;
  });
  return ops;
}

void require_known_op(const std::vector<std::string>& ops, const std::string& wanted) {
  const auto matches = [&](const std::string& op) { return op.find(wanted) != std::string::npos; };
  if (std::ranges::none_of(ops, matches)) fail_unknown("operator", wanted, ops);
}

void require_known_op(const Result& result, const std::string& wanted) {
  if (wanted.empty()) return;
  std::set<std::string> names;
  for (const Case& each : result.cases) {
    for (const OpStats& op : aggregate_ops(each)) names.insert(op.name);
  }
  require_known_op(std::vector(names.begin(), names.end()), wanted);
}

Selection select(const Case& result, const View& view) {
  Selection selection;
  selection.ops = matching_ops(result, view.op);
  std::set<std::string> ops;
  for (const OpStats& op : selection.ops) ops.insert(op.name);
  selection.layers = aggregate_layers(result);
  for (const LayerStats& layer : selection.layers) {
    if (layer.row->phase == Phase::backward && !layer.row->serves.empty())
      selection.directions[layer.row->serves].second += layer.median;
  }
  for (const LayerStats& layer : selection.layers) {
    if (selection.directions.contains(layer.row->name))
      selection.directions[layer.row->name].first = layer.median;
  }
  std::erase_if(selection.layers,
                [&](const LayerStats& layer) { return !ops.contains(layer.row->op); });
  if (view.by == Grouping::iteration) selection.iterations = iteration_stats(result, ops);
  arrange(selection.ops, view);
  const View uncut = {.sort_by = view.sort_by, .ascending = view.ascending};
  arrange(selection.layers, view.by == Grouping::function ? uncut : view);
  for (const LayerStats& layer : selection.layers) {
    for (const FunctionTime& function : layer.row->functions)
      selection.functions.emplace_back(layer.row, &function);
  }
  if (view.by == Grouping::function && view.top != SIZE_MAX) {
    std::ranges::stable_sort(selection.functions, std::greater(), [&](const auto& each) {
      return (view.ascending ? -1 : 1) * each.second->ms;
    });
    selection.functions.resize(std::min(selection.functions.size(), view.top));
  }
  arrange(selection.iterations, view);
  selection.op_time = total_time(aggregate_ops(result));
  selection.iteration_times = iteration_times(result);
  selection.typical_whole = typical_whole(result);
  selection.outside_operators = time_outside_operators(result);
  const auto baseline = view.baselines.find(result.info.id);
  if (baseline != view.baselines.end()) selection.baseline = &baseline->second;
  return selection;
}

}  // namespace bench
