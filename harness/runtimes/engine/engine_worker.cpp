#include "harness/runtimes/engine/engine_worker.hpp"

#include <cmath>

#include "baselines/formats/json.hpp"
#include "baselines/model/metrics.hpp"
#include "baselines/model/statistics.hpp"
#include "harness/engine/profiler.hpp"
#include "harness/runtimes/engine/probes.hpp"
#include "harness/system/clock.hpp"
#include "harness/system/program.hpp"

namespace bench {
namespace {

constexpr uint32_t kLoaderLane = 1;

// The loader's rows follow those of the steps: a load and an unload for each group.
void add_loader_spans(const Executor& executor, Iteration& iteration) {
  auto row = static_cast<uint32_t>(executor.step_count());
  for (const Swapper::Times& times : executor.swapper()->times()) {
    for (const auto& [start, end] : {std::pair(times.load_start, times.load_end),
                                     std::pair(times.unload_start, times.unload_end)}) {
      iteration.spans.push_back({row++, kLoaderLane, start, end - start, end - start});
    }
  }
}

void add_loader_rows(const Plan& plan, Case& result) {
  result.lanes.emplace_back("loader");
  size_t number = 0;
  for (const WeightGroup& group : plan.weight_groups) {
    const std::string layer = result.info.rows[group.step].name;
    ++number;
    for (const auto& [verb, kind] :
         {std::pair("load", RowKind::load), std::pair("unload", RowKind::unload)}) {
      result.info.rows.push_back({.name = fmt::format("{}_{}", layer, verb),
                                  .label = fmt::format("{}_weights_{}", verb, number),
                                  .op = fmt::format("{}_weights", verb),
                                  .category = "weights",
                                  .role = RowRole::annotation,
                                  .kind = kind,
                                  .serves = layer,
                                  .cost = {.bytes = static_cast<int64_t>(group.bytes)}});
    }
  }
}

}  // namespace

EngineWorker::EngineWorker(const CaseSpec& spec, const Registry& registry, const Options& options)
    : spec_(spec),
      workload_(spec, registry, options.needs),
      stamps_(workload_.executor().step_count() + 1) {
  workload_.warm_up(options.warmup);
  // The loader's thread would get ahead in a pause.
  const bool can_pause = workload_.executor().swapper() == nullptr;
  for (size_t at = 0; can_pause && at < workload_.first_times().size(); ++at)
    capabilities_.layers.push_back({workload_.rows()[at].name, workload_.first_times()[at]});
  capabilities_.has_own_time = can_pause && spec.threads() == 1 && clock_.works();
  if (options.delays.empty()) return;
  for (const Row& row : workload_.rows())
    delays_.push_back(options.delays.contains(row.name) ? options.delays.at(row.name) : 0);
}

const std::vector<int64_t>& EngineWorker::stamp_iteration() {
  profile_steps(workload_.executor(), std::exchange(next_step_, 0), stamps_.size() - 1, stamps_,
                delays_, clock_in_use_);
  return stamps_;
}

void EngineWorker::run_until(size_t layer) {
  if (layer <= next_step_ || layer >= capabilities_.layers.size())
    fail("it cannot stop before layer {}.", layer);
  const int64_t cpu_start = process_cpu_ns();
  profile_steps(workload_.executor(), std::exchange(next_step_, layer), layer, stamps_, delays_,
                clock_in_use_);
  cpu_ns_so_far_ += process_cpu_ns() - cpu_start;
}

std::vector<int64_t> EngineWorker::take_turn(const Turn& turn) {
  clock_in_use_ = turn.by_own_time ? &clock_ : nullptr;
  std::vector<int64_t> durations(turn.iterations);
  const int64_t cpu_start = process_cpu_ns() - std::exchange(cpu_ns_so_far_, 0);
  for (int64_t& duration : durations) {
    Iteration& iteration = round_.iterations.emplace_back(iteration_from_stamps(stamp_iteration()));
    if (workload_.executor().swapper() != nullptr)
      add_loader_spans(workload_.executor(), iteration);
    duration = iteration.duration;
  }
  cpu_times_.push_back(static_cast<double>(process_cpu_ns() - cpu_start) /
                       static_cast<double>(turn.iterations));
  return durations;
}

Result EngineWorker::finish() {
  Result result{{{.info = workload_.describe()}}};
  result.cases[0].info.metrics[kCpuTimeMetric] = std::llround(median(cpu_times_));
  result.cases[0].rounds.push_back(std::move(round_));
  if (workload_.executor().swapper() != nullptr)
    add_loader_rows(workload_.executor().plan(), result.cases[0]);
  CaseInfo& info = result.cases[0].info;
  if (wants_probes_)
    info.probes = probe_engine(workload_.executor(), spec_,
                               std::llround(property_number(info.config, "batch")));
  return result;
}

ReferenceBuild EngineWorker::build() const {
  return {.program = program_path(),
          .libraries = loaded_libraries(),
          .model_files = workload_.model_files()};
}

EngineWorker::Options EngineWorker::Options::from(const Json& request) {
  Options options;
  FieldReader{request}.optional("delays", options.delays);
  FieldReader{request}.optional("warmup", options.warmup);
  return options;
}

}  // namespace bench
