#include "harness/sampling/measure.hpp"

#include "baselines/model/aggregate.hpp"
#include "harness/engine/roofline.hpp"
#include "harness/runtimes/engine/engine_worker.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "harness/sampling/rounds.hpp"
#include "harness/system/provenance.hpp"

namespace bench {

namespace {

void warn_of_costly_reorders(Case& result) {
  constexpr double kCostlyShare = 0.05;
  double reorders = 0;
  double all = 0;
  LayerStats worst;
  for (const LayerStats& layer : aggregate_layers(result)) {
    all += layer.median;
    if (layer.row->kind != RowKind::reorder) continue;
    reorders += layer.median;
    if (layer.median > worst.median) worst = layer;
  }
  if (reorders <= kCostlyShare * all) return;
  result.info.warnings.push_back(
      fmt::format("reorders take {:.0f}% of the time, most of all '{}': neighbouring layers want "
                  "different layouts or types.",
                  100 * reorders / all, worst.row->name));
}

}  // namespace

Result measure_case(const CaseSpec& spec, const Registry& registry, const RunLength& length,
                    const Progress& progress) {
  StartWorker start = [&](bool /*afresh*/) {
    return std::make_unique<EngineWorker>(
        spec, registry,
        EngineWorker::Options{length.warmup, {.kept_iterations = length.iterations}});
  };
  if (!runtime_of(spec).builds_graph) {
    check_case(spec, registry, {});
    WorkerSpec worker = current_worker(spec);
    worker.warmup = length.warmup;
    start = workers_of(worker, INFINITY);
  }
  const RoundOptions options{.iterations = static_cast<size_t>(length.iterations),
                             .progress = [&](double done) { progress(spec.id(), done); }};
  options.progress(0);
  std::mt19937 random;
  Result result = std::move(take_round({start}, options, random)[0].result);
  // Only now that the case's memory is free, since this needs some of its own.
  if (runtime_of(spec).builds_graph)
    apply_roofline(measure_roofline(spec.threads()), result.cases.at(0).info);
  warn_of_costly_reorders(result.cases.at(0));
  for (Case& part : result.cases) stamp(part.info.environment);
  return result;
}

}  // namespace bench
