#include "baselines/model/aggregate.hpp"

#include <numeric>
#include <unordered_map>
#include <utility>

#include "baselines/model/statistics.hpp"

namespace bench {

namespace {

// `time_of` gives a span's group, below `groups`, and its time. See LayerStats::typical.
template <typename TimeOf>
std::vector<double> typical_times(const Case& result, size_t groups, const TimeOf& time_of) {
  const std::vector<const Iteration*> iterations = result.iterations();
  std::vector<std::vector<double>> sums(groups);
  std::vector<const Iteration*> last_seen(groups);
  for (const Iteration* iteration : iterations) {
    for (const Span& span : iteration->spans) {
      if (result.info.rows[span.row].role == RowRole::annotation) continue;
      const auto [group, time] = time_of(span);
      if (std::exchange(last_seen[group], iteration) != iteration) sums[group].push_back(0);
      sums[group].back() += result.info.ns(time);
    }
  }
  std::vector<double> typical;
  typical.reserve(groups);
  for (const std::vector<double>& own : sums)
    typical.push_back(2 * own.size() > iterations.size()
                          ? median(own)
                          : std::accumulate(own.begin(), own.end(), 0.0) /
                                static_cast<double>(std::max<size_t>(iterations.size(), 1)));
  return typical;
}

}  // namespace

std::vector<OpStats> aggregate_ops(const Case& result) {
  const std::vector<Row>& rows = result.info.rows;
  std::vector<OpStats> ops;
  std::unordered_map<std::string, size_t> op_named;
  std::vector<size_t> op_of_row;
  for (const Row& row : rows) {
    const auto [entry, is_new] = op_named.emplace(row.op, ops.size());
    if (is_new) ops.push_back({row.op});
    op_of_row.push_back(entry->second);
  }
  result.for_each_span([&](const Span& span) {
    if (rows[span.row].role == RowRole::annotation) return;
    ops[op_of_row[span.row]].time.add(result.info.ns(span.self));
  });
  std::vector<int64_t> outside(ops.size());
  for (const Span& span : result.outside)
    outside[op_of_row[span.row]] += rows[span.row].role == RowRole::annotation ? 0 : 1;
  const auto iterations = static_cast<double>(std::max<size_t>(result.iterations().size(), 1));
  const std::vector<double> typical = typical_times(result, ops.size(), [&](const Span& span) {
    return std::pair(op_of_row[span.row], span.self);
  });
  for (size_t at = 0; at < ops.size(); ++at) {
    ops[at].calls_per_iteration =
        static_cast<double>(ops[at].time.calls - outside[at]) / iterations;
    ops[at].typical = typical[at];
  }
  std::erase_if(ops, [](const OpStats& op) { return op.time.calls == 0; });
  return ops;
}

std::vector<LayerStats> aggregate_layers(const Case& result) {
  const std::vector<Row>& rows = result.info.rows;
  std::vector<std::vector<double>> durations(rows.size());
  result.for_each_span([&](const Span& span) {
    if (rows[span.row].role != RowRole::layer) return;
    durations[span.row].push_back(result.info.ns(layer_time(rows[span.row], span)));
  });
  const std::vector<double> typical = typical_times(result, rows.size(), [&](const Span& span) {
    return std::pair(span.row, layer_time(rows[span.row], span));
  });
  std::vector<LayerStats> layers;
  for (size_t row = 0; row < rows.size(); ++row) {
    const std::vector<double>& times = durations[row];
    if (times.empty()) continue;
    LayerStats layer{.row = &rows[row], .median = median(times)};
    for (const double time : times) layer.time.add(time);
    if (layer.median > 0) {
      layer.spread = (quantile(times, 0.75) - quantile(times, 0.25)) / layer.median;
    }
    layer.typical = typical[row];
    layers.push_back(layer);
  }
  return layers;
}

double total_time(const std::vector<OpStats>& ops) {
  double total = 0;
  for (const OpStats& op : ops) total += op.time.total;
  return total;
}

double typical_whole(const Case& result) {
  std::vector<double> times;
  for (const Iteration* iteration : result.iterations())
    times.push_back(result.info.ns(iteration->duration));
  std::array<double, 2> sums{};
  for (const OpStats& op : aggregate_ops(result)) sums[0] += op.typical;
  for (const LayerStats& layer : aggregate_layers(result)) sums[1] += layer.typical;
  return std::max(median(times), std::ranges::max(sums) + time_outside_operators(result));
}

double time_outside_operators(const Case& result) {
  std::vector<double> times;
  for (const Iteration* iteration : result.iterations()) {
    const int64_t end = iteration->start + iteration->duration;
    std::vector<std::pair<int64_t, int64_t>> calls = {{end, end}};
    for (const Span& span : iteration->spans) {
      if (result.info.rows[span.row].role != RowRole::annotation)
        calls.emplace_back(std::min(span.start, end), span.start + span.duration);
    }
    std::ranges::sort(calls);
    int64_t idle = 0;
    int64_t reached = iteration->start;
    for (const auto& [from, to] : calls) {
      idle += std::max<int64_t>(from - reached, 0);
      reached = std::max(reached, to);
    }
    times.push_back(result.info.ns(idle));
  }
  return median(times);
}

std::vector<double> iteration_times(const Case& result) {
  std::vector<double> times;
  for (const Round& round : result.rounds) {
    for (const int64_t duration : round.unprofiled) times.push_back(result.info.ns(duration));
  }
  if (!times.empty()) return times;
  for (const Iteration* iteration : result.iterations()) {
    times.push_back(result.info.ns(iteration->duration));
  }
  return times;
}

}  // namespace bench
