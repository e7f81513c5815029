#include "harness/runtimes/programs/whole_command.hpp"

#include <algorithm>
#include <cmath>

#include "baselines/model/metrics.hpp"
#include "baselines/model/outputs.hpp"
#include "baselines/model/statistics.hpp"
#include "harness/runtimes/programs/command_run.hpp"
#include "harness/runtimes/programs/program_worker.hpp"
#include "harness/system/affinity.hpp"
#include "harness/system/own_clock.hpp"

namespace bench {
namespace {

class WholeCommand : public Worker {
 public:
  WholeCommand(WorkerSpec spec, double timeout, const RunCost& first_run)
      : spec_(std::move(spec)),
        timeout_(std::max(timeout, 20e-9 * static_cast<double>(first_run.wall_ns))),
        first_run_(first_run) {
    spec_.hides_from_harnesses = true;
  }

  Capabilities capabilities() const override {
    // A sandbox that counts no waits cannot be trusted with a thread's state either.
    return {.has_own_time = OwnClock().works(),
            .may_have_default_pool = !spec_.open_thread_variables.empty(),
            .is_timed_whole = true};
  }

  Usage usage() const override {
    Usage usage;
    double busy_ns = 1;
    double wanted_ns = 0;
    for (const RunCost& run : runs_) {
      usage.wall_ns += run.wall_ns;
      usage.cpu_ns += run.cpu_ns;
      usage.idle_ns += run.sure_idle_ns();
      usage.has_helpers |= run.ignores_children;
      busy_ns += static_cast<double>(run.wall_ns - run.idle_ns);
      wanted_ns += run.parallelism * static_cast<double>(run.wall_ns - run.idle_ns);
    }
    usage.queued_ns = std::max<int64_t>(std::llround(wanted_ns) - usage.cpu_ns, 0);
    // A shell and the program that it starts overlap a little, and more so on one core. On the only
    // core that it may have, its own time holds all its work.
    const bool has_one_core = spec_.cores == 1 || usable_cpus(0).size() == 1;
    usage.has_helpers |= !has_one_core && wanted_ns > (cpus_.size() == 1 ? 1.5 : 1.1) * busy_ns;
    return usage;
  }

  void bind_threads(int first_cpu, bool needs_all_cores) override {
    cpus_ = usable_cpus(static_cast<size_t>(first_cpu));
    if (!needs_all_cores || spec_.cores > 0)
      cpus_.resize(std::min(cpus_.size(), needs_all_cores ? spec_.cores : 1));
  }

  std::vector<int64_t> take_turn(const Turn& turn) override {
    std::vector<int64_t> durations(turn.iterations);
    for (int64_t& duration : durations) {
      CommandRun run(spec_, timeout_, cpus_);
      if (run.await_caller())
        throw WorkerFailure(spec_, "serves turns in some runs and not in others.");
      run.require_fixed_work();
      std::ranges::move(run.python_samples(), std::back_inserter(samples_));
      if (spec_.compares_printed) note_printed(run.printed());
      const RunCost& cost = runs_.emplace_back(run.cost());
      duration = std::max<int64_t>(turn.by_own_time ? cost.own_ns() : cost.wall_ns, 1);
      round_.iterations.push_back(
          {cost.start_ns, duration, {{0, 0, cost.start_ns, duration, duration}}});
    }
    return durations;
  }

  Result finish() override {
    constexpr const char* kRow = "(whole command)";
    Case result{.info = {.rows = {{.name = kRow, .label = kRow, .op = kRow}}}, .rounds = {round_}};
    describe_command(spec_, spec_.variables, result.info);
    result.info.traits.is_timed_whole = true;
    result.info.outputs = printed_;
    result.info.outputs_drift = printed_drifts_;
    // Only a rehearsal's first run is one in which nothing was made yet.
    if (spec_.file_log >= 0) result.info.metrics[kFirstIterationMetric] = first_run_.wall_ns;
    for (const auto& [metric, member] : {std::pair(kCpuTimeMetric, &RunCost::cpu_ns),
                                         std::pair(kPeakMemoryMetric, &RunCost::peak_bytes)}) {
      std::vector<double> values;
      values.reserve(runs_.size());
      for (const RunCost& run : runs_) values.push_back(static_cast<double>(run.*member));
      result.info.metrics[metric] = std::llround(median(values));
    }
    return {{std::move(result)}};
  }

  std::vector<PythonSample> python_samples() const override { return samples_; }
  ReferenceBuild build() const override {
    return {.config = spec_.request, .needs_checkout = true};
  }

 private:
  void note_printed(const OutputSample& printed) {
    if (printed_.empty()) printed_ = {printed};
    printed_drifts_ = printed_drifts_ || !outputs_repeat(printed_, {printed});
  }

  WorkerSpec spec_;
  double timeout_;
  RunCost first_run_;
  std::vector<size_t> cpus_;
  std::vector<RunCost> runs_;
  Round round_;
  std::vector<OutputSample> printed_;
  bool printed_drifts_ = false;
  std::vector<PythonSample> samples_;
};

}  // namespace

std::unique_ptr<Worker> whole_command_worker(const WorkerSpec& spec, double timeout,
                                             const RunCost& first_run) {
  return std::make_unique<WholeCommand>(spec, timeout, first_run);
}

}  // namespace bench
