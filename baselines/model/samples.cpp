#include "baselines/model/samples.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "baselines/model/outputs.hpp"
#include "baselines/model/statistics.hpp"

namespace bench {
namespace {

RoundTimes summarise(std::vector<double> values) {
  if (values.empty()) return {};
  const auto [least, most] = std::ranges::minmax(values);
  return {least, median(values), std::move(values), most};
}

// The side's row for each of `rows`. One that is new took no time in the earlier rounds.
std::vector<size_t> adopt_rows(Samples& side, const std::vector<Row>& rows) {
  std::vector<Row>& own = side.info.rows;
  // The runs of a trace may differ in their shapes as its iterations do.
  const bool by_shape = side.info.row_scheme == RowScheme::detailed;
  std::map<std::tuple<std::string, std::string, RowRole>, std::map<std::string, size_t>> known;
  const auto shapes_of = [&](const Row& row) -> auto& {
    return known[{row.variant_of.empty() ? row.name : row.variant_of, row.op, row.role}];
  };
  for (size_t at = 0; at < own.size(); ++at)
    shapes_of(own[at]).emplace(by_shape ? input_shapes(own[at]) : "", at);
  std::vector<size_t> places;
  for (const Row& row : rows) {
    auto& shapes = shapes_of(row);
    const auto [entry, is_new] = shapes.emplace(by_shape ? input_shapes(row) : "", own.size());
    places.push_back(entry->second);
    if (!is_new) continue;
    own.push_back(row);
    side.missed.push_back(side.iterations);
    side.whole.emplace_back(side.round_count());
    side.self.emplace_back(side.round_count());
    if (shapes.size() == 2)
      mark_as_variant(own[std::min(shapes.begin()->second, shapes.rbegin()->second)]);
    if (shapes.size() >= 2) mark_as_variant(own.back());
  }
  return places;
}

// One row's times in the iterations that called it.
struct Calls {
  std::vector<double> whole;
  std::vector<double> self;
  size_t last_iteration = SIZE_MAX;
};

void add_round(Samples& side, const Round& round, const std::vector<size_t>& places) {
  const CaseInfo& info = side.info;
  std::vector<Calls> calls(info.rows.size());
  std::vector<double> total;
  std::vector<double> between;
  for (const Iteration& iteration : round.iterations) {
    double in_layers = 0;
    for (const Span& span : iteration.spans) {
      const Row& row = info.rows[places[span.row]];
      Calls& own = calls[places[span.row]];
      if (std::exchange(own.last_iteration, total.size()) != total.size()) {
        own.whole.push_back(0);
        own.self.push_back(0);
      }
      own.whole.back() += info.ns(layer_time(row, span));
      own.self.back() += info.ns(span.self);
      if (row.role == RowRole::layer) in_layers += info.ns(layer_time(row, span));
    }
    total.push_back(info.ns(iteration.duration));
    between.push_back(total.back() - in_layers);
  }
  side.total_is_unprofiled = !round.unprofiled.empty();
  if (side.total_is_unprofiled) total.assign(round.unprofiled.begin(), round.unprofiled.end());
  side.total.push_back(summarise(std::move(total)));
  side.between.push_back(summarise(std::move(between)));
  for (size_t row = 0; row < calls.size(); ++row) {
    Calls& own = calls[row];
    // A row that only the first of several iterations has is set-up, and counts as never called.
    if (round.iterations.size() > 1 && own.last_iteration == 0 && info.rows[row].variant_of.empty())
      own = {};
    side.missed[row] += std::ssize(round.iterations) - std::ssize(own.whole);
    side.whole[row].push_back(summarise(std::move(own.whole)));
    side.self[row].push_back(summarise(std::move(own.self)));
  }
  side.iterations += std::ssize(round.iterations);
}

std::string without_digits(std::string text) {
  std::erase_if(text, [](char letter) { return letter >= '0' && letter <= '9'; });
  return text;
}

// What any run had to say holds for the side. Warnings that differ only in figures are told once.
void adopt_warnings(CaseInfo& side, const CaseInfo& run) {
  for (const std::string& warning : run.warnings) {
    if (std::ranges::count(side.warnings, without_digits(warning), without_digits) == 0)
      side.warnings.push_back(warning);
  }
  for (const std::string& name : run.failures) {
    if (std::ranges::count(side.failures, name) == 0) side.failures.push_back(name);
  }
  side.period_is_unsure = side.period_is_unsure || run.period_is_unsure;
  side.is_cut_short = side.is_cut_short || run.is_cut_short;
}

void adopt_outputs(Samples& side, const CaseInfo& run) {
  side.rounds_with_other_outputs += outputs_repeat(side.info.outputs, run.outputs) ? 0 : 1;
  side.rounds_with_drifting_outputs += run.outputs_drift ? 1 : 0;
  side.info.outputs_vary = side.info.outputs_vary || side.rounds_with_other_outputs > 0;
  if (std::ranges::any_of(run.outputs, &OutputSample::not_finite)) side.info.outputs = run.outputs;
}

}  // namespace

void Samples::add(const Case& result) {
  if (round_count() == 0) {
    info = result.info;
    info.rows.clear();
    info.buffers.clear();
    info.metrics.clear();
  }
  adopt_warnings(info, result.info);
  adopt_outputs(*this, result.info);
  for (const auto& [name, value] : result.info.metrics)
    metrics[name].push_back(static_cast<double>(value));
  const std::vector<size_t> places = adopt_rows(*this, result.info.rows);
  for (const Round& round : result.rounds) {
    if (!round.iterations.empty()) add_round(*this, round, places);
  }
}

void Samples::append(const Samples& other) {
  const auto extend = [](auto& own, const auto& more) {
    own.insert(own.end(), more.begin(), more.end());
  };
  extend(total, other.total);
  extend(between, other.between);
  for (size_t row = 0; row < whole.size(); ++row) {
    extend(whole[row], other.whole[row]);
    extend(self[row], other.self[row]);
    missed[row] += other.missed[row];
  }
  iterations += other.iterations;
  for (const auto& [name, times] : other.controls) extend(controls[name], times);
  for (const auto& [name, values] : other.metrics) extend(metrics[name], values);
}

double best_time(const Parts& parts, size_t rank) {
  double sum = 0;
  std::vector<double> minima;
  for (const Series* part : parts) {
    minima.clear();
    for (const RoundTimes& round : *part) {
      if (round.min != 0 || round.median != 0) minima.push_back(round.min);
    }
    if (minima.empty()) continue;
    const auto place = minima.begin() + static_cast<ptrdiff_t>(std::min(rank, minima.size() - 1));
    std::ranges::nth_element(minima, place);
    sum += *place;
  }
  return sum;
}

Parts total_parts(const Samples& side) {
  Parts parts = {&side.between};
  if (side.total_is_unprofiled || best_time(parts) < -kLeastTime) return {&side.total};
  for (size_t row = 0; row < side.info.rows.size(); ++row) {
    if (side.info.rows[row].role == RowRole::layer) parts.push_back(&side.whole[row]);
  }
  return parts;
}

std::vector<double> iteration_times(const Samples& side) {
  std::vector<double> times;
  for (const RoundTimes& round : side.total)
    times.insert(times.end(), round.values.begin(), round.values.end());
  return times;
}

size_t longest_round(const Samples& side) {
  size_t longest = side.info.traits.is_timed_whole ? 1 : 0;
  for (size_t round = 0; round < side.round_count() && !side.info.traits.is_timed_whole; ++round)
    longest =
        std::max(longest, side.total[round].values.size() +
                              (side.total_is_unprofiled ? side.between[round].values.size() : 0));
  return longest;
}

}  // namespace bench
