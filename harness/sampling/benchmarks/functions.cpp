#include "harness/sampling/benchmarks/functions.hpp"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "baselines/judge/functions.hpp"
#include "harness/runtimes/sampled_worker.hpp"

namespace bench {
namespace {

constexpr double kLoopMs = 25;
constexpr size_t kLoops = 8;

StartWorker sampled_for(const WorkerSpec& worker, double timeout, double call_ms) {
  return sampled_workers(worker, timeout, 2 * kLoops * std::max(call_ms, kLoopMs));
}

Samples sampled_run(const StartWorker& start, const std::string& name, double call_ms,
                    Threads threads) {
  const std::unique_ptr<Worker> worker =
      start({.may_fork = false,
             .threads = threads,
             .benchmarks = {.names = {name},
                            .seconds = kLoopMs / 1e3,
                            .repetitions = call_ms > kLoops * kLoopMs ? 1 : kLoops}});
  worker->bind_threads(::sched_getcpu(), true);
  worker->run_benchmark(name);
  Samples samples;
  samples.add(worker->finish().cases.at(0));
  return samples;
}

}  // namespace

void explain_benchmarks(const std::array<WorkerSpec, 2>& sides, MadeFiles& made,
                        const JudgeOptions& options, SuiteOutcome& suite) {
  // Each takes a start of both sides.
  constexpr size_t kMostExplained = 3;
  Diff& found = suite.outcome.diff;
  try {
    const std::vector<const Change*> worst = failing_most(found.layers);
    for (const Change* failed : worst | std::views::take(kMostExplained)) {
      options.progress(options.id + ": looking for the functions", 1);
      Change& row = *std::ranges::find(found.layers, failed->name, &Change::name);
      const PairedBenchmark& each =
          *std::ranges::find(suite.benchmarks, row.name, &PairedBenchmark::shown_name);
      const auto inside = [&](size_t side) {
        return sampled_run(made.with_versions_of(
                               side, sampled_for(sides.at(side), options.timeout(), row.head_ms)),
                           each.name, row.head_ms,
                           each.pairing.on_all_cores ? Threads::users_own : Threads::one);
      };
      note_inside(inside(0), inside(1), row, found);
    }
  } catch (const std::exception& error) {
    suite.outcome.warnings.push_back(
        fmt::format("the slower functions are not named: {}", error.what()));
  }
}

void sample_benchmarks(const WorkerSpec& worker, Case& measured) {
  for (const Span& span : measured.iterations().at(0)->spans) {
    Row& row = measured.info.rows[span.row];
    const double call_ms = to_ms(measured.info.ns(span.duration));
    const Samples inside = sampled_run(sampled_for(worker, INFINITY, call_ms), row.name, call_ms,
                                       Threads::as_configured);
    for (const Row& part : inside.info.rows)
      std::ranges::copy(part.functions, std::back_inserter(row.functions));
    std::ranges::stable_sort(row.functions, std::greater(), &FunctionTime::ms);
    fit_functions_within(call_ms, row);
  }
}

}  // namespace bench
