#include "harness/sampling/measure.hpp"

#include <unistd.h>

#include <algorithm>

#include "harness/engine/roofline.hpp"
#include "harness/runtimes/engine/engine_worker.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "harness/runtimes/worker_wrapper.hpp"
#include "harness/sampling/rounds.hpp"
#include "harness/system/activity.hpp"
#include "harness/system/provenance.hpp"

namespace bench {

namespace {

// Notes the page faults of the last turn, which is one without the profiler where that makes a
// difference.
class FaultCounter final : public WorkerWrapper {
 public:
  using WorkerWrapper::WorkerWrapper;

  // Without a rehearsal it is not known whether a command's own time holds all its work.
  Capabilities capabilities() const override {
    Capabilities can = WorkerWrapper::capabilities();
    can.has_own_time = can.has_own_time && !can.is_timed_whole && !can.runs_benchmarks;
    return can;
  }

  std::vector<int64_t> take_turn(const Turn& turn) override {
    // The first turn of a kind pays for the change.
    const bool counts = std::exchange(was_profiled_, turn.is_profiled) == turn.is_profiled &&
                        capabilities().takes_turns && !capabilities().is_timed_whole;
    const pid_t own = process() == 0 ? ::getpid() : process();
    const int64_t before = activity_of(own).faults;
    std::vector<int64_t> durations = WorkerWrapper::take_turn(turn);
    if (counts) faults_ = (activity_of(own).faults - before) / std::ssize(durations);
    return durations;
  }

  Result finish() override {
    Result result = WorkerWrapper::finish();
    if (faults_ <= 0) return result;
    result.cases.at(0).info.environment.facts.insert(
        {{kPageFaultsFact, faults_}, {kPageFaultCostFact, measure_page_fault_ns()}});
    return result;
  }

 private:
  std::optional<bool> was_profiled_;
  int64_t faults_ = 0;
};

}  // namespace

Result measure_case(const CaseSpec& spec, const Registry& registry, const RunLength& length,
                    const Progress& progress) {
  StartWorker start = [&](const Start& /*start*/) {
    return std::make_unique<EngineWorker>(
        spec, registry,
        EngineWorker::Options{length.warmup, {.kept_iterations = length.iterations}});
  };
  // Rivals need processes of their own, or each would show the memory of those before it.
  if (!runtime_of(spec).builds_graph || length.has_probes) {
    check_case(spec, registry, {});
    WorkerSpec worker = current_worker(spec);
    worker.warmup = length.warmup;
    worker.extras["inspect"] = "";
    if (length.has_probes) worker.extras[kProbesKey] = "";
    start = workers_of(worker, INFINITY);
  }
  const RoundPlan plan{.length = {.iterations = static_cast<size_t>(length.iterations)},
                       .pairing = {.by_own_time = true},
                       .progress = [&](double done) { progress(spec.id(), done); }};
  plan.progress(0);
  std::mt19937 random;
  Result result = std::move(
      take_round({[&](const Start& how) { return std::make_unique<FaultCounter>(start(how)); }},
                 plan, random)[0]
          .result);
  // Only now that the case's memory is free, since this needs some of its own.
  CaseInfo& info = result.cases.at(0).info;
  if (std::ranges::any_of(info.rows, [](const Row& row) { return row.cost.bytes > 0; }))
    apply_roofline(measure_roofline(spec.threads()), info);
  for (Case& part : result.cases) stamp(part.info.environment);
  return result;
}

}  // namespace bench
