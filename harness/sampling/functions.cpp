#include "harness/sampling/functions.hpp"

#include <sched.h>

#include <algorithm>
#include <cmath>

#include "baselines/judge/functions.hpp"
#include "baselines/model/aggregate.hpp"
#include "harness/runtimes/sampled_worker.hpp"
#include "harness/sampling/benchmarks/functions.hpp"

namespace bench {
namespace {

std::vector<WorkerRound> take_sampled_round(const std::vector<StartWorker>& kinds,
                                            double iterations, RoundPlan plan = {}) {
  std::mt19937 random;
  // Samples are placed by the wall clock.
  plan.pairing.by_own_time = false;
  plan.pairing.overlap = std::max(plan.pairing.overlap, Overlap::turns);
  plan.rehearsed = {plan.rehearsed.first_ns};
  plan.length = {.iterations = static_cast<size_t>(std::clamp(iterations, 1.0, 10'000.0))};
  plan.first_cpu = ::sched_getcpu();
  // A fork server would hold on to what the other side needs.
  plan.may_fork = kinds.size() == 1;
  plan.is_brief = true;
  std::vector<WorkerRound> rounds = take_round(kinds, plan, random);
  // A base may be too quick to be sampled at all.
  const CaseInfo& head = rounds.back().result.cases.at(0).info;
  if (head.traits.is_timed_whole && head.rows.at(0).functions.empty())
    fail("only Python, and a program that serves turns, can be sampled.");
  return rounds;
}

StartWorker sampled_like(WorkerSpec worker, const CaseInfo& measured, double timeout,
                         double iteration_ms, double slowest_share = 1) {
  worker.is_timed_whole = measured.traits.is_timed_whole;
  return sampled_workers(std::move(worker), timeout, iteration_ms, slowest_share);
}

// The tail if that fails, or else a total that fails by a rare cost. Null for neither.
Change* failing_by_slow_requests(Diff& found) {
  for (MetricChange& each : found.metrics) {
    if (each.metric->quantile > 0 && each.decides && each.change.fails()) return &each.change;
  }
  return found.total && found.total->fails() && found.total->needs_long_rounds ? &*found.total
                                                                               : nullptr;
}

bool names_a_function(const Diff& found) {
  const auto has_one = [](const Change& row) { return !row.functions.empty(); };
  return (found.total && has_one(*found.total)) || std::ranges::any_of(found.layers, has_one) ||
         std::ranges::any_of(found.ops, has_one) ||
         std::ranges::any_of(found.metrics, has_one, &MetricChange::change);
}

}  // namespace

void explain_by_functions(const std::array<WorkerSpec, 2>& sides, const RoundPlan& plan,
                          MadeFiles& made, const JudgeOptions& options, Outcome& outcome) {
  // Of the time that the verdict took. Starting the workers comes on top.
  constexpr double kShare = 0.12;
  constexpr double kFewestSeconds = 0.8;
  constexpr double kMostSeconds = 3;
  Diff& found = outcome.diff;
  Change* const by_slow_requests = failing_by_slow_requests(found);
  if (outcome.verdict != Verdict::regression || !found.total ||
      (!found.total->fails() && failing(found.ops).empty() && failing(found.layers).empty() &&
       by_slow_requests == nullptr))
    return;
  options.progress(options.id + ": looking for the functions", 1);
  try {
    const double slower_ms = std::max(found.total->base_ms, found.total->head_ms);
    const double share = by_slow_requests != nullptr ? 0.01 : 1;
    const auto sampled = [&](size_t side, const Samples& measured) {
      return made.with_versions_of(
          side, sampled_like(sides.at(side), measured.info, options.timeout(), slower_ms, share));
    };
    const std::vector<WorkerRound> rounds = take_sampled_round(
        {sampled(0, outcome.evidence.base), sampled(1, outcome.evidence.head)},
        by_slow_requests != nullptr
            ? static_cast<double>(outcome.evidence.longest_round)
            : 1e3 * std::clamp(kShare * outcome.evidence.seconds, kFewestSeconds, kMostSeconds) /
                  (found.total->base_ms + found.total->head_ms),
        plan);
    std::array<Samples, 2> times;
    for (const size_t side : {0U, 1U}) times.at(side).add(rounds[side].result.cases.at(0));
    if (by_slow_requests != nullptr) {
      note_slow_requests(times[0], times[1], *by_slow_requests);
    } else {
      note_functions(times[0], times[1], found);
    }
    if (!names_a_function(found))
      outcome.warnings.emplace_back(
          "no function is named, since none grew beyond the noise of sampling.");
  } catch (const std::exception& error) {
    outcome.warnings.push_back(fmt::format("the slower functions are not named: {}", error.what()));
  }
}

void sample_functions(const WorkerSpec& worker, Case& measured) {
  constexpr double kSampledMs = 1000;
  if (measured.info.traits.has_independent_rows) return sample_benchmarks(worker, measured);
  const double iteration_ms = to_ms(measured.iterations().at(0)->duration);
  const std::vector<WorkerRound> rounds = take_sampled_round(
      {sampled_like(worker, measured.info, INFINITY, iteration_ms)},
      std::max(static_cast<double>(measured.iterations().size()), kSampledMs / iteration_ms));
  std::map<std::string, const Row*> sampled;
  for (const Row& row : rounds[0].result.cases.at(0).info.rows) {
    if (row.role == RowRole::layer) sampled[row.name] = &row;
  }
  for (const LayerStats& layer : aggregate_layers(measured)) {
    Row& row = measured.info.rows[static_cast<size_t>(layer.row - measured.info.rows.data())];
    if (!sampled.contains(row.name)) continue;
    row.functions = sampled[row.name]->functions;
    fit_functions_within(to_ms(layer.typical), row);
  }
}

}  // namespace bench
