#include "harness/runtimes/programs/whole_command.hpp"

#include <algorithm>
#include <cmath>

#include "baselines/model/metrics.hpp"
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
        first_run_(first_run) {}

  Capabilities capabilities() const override {
    // A shell and the program that it starts overlap a little.
    constexpr double kSequential = 1.1;
    const bool has_one_core =
        first_run_.parallelism < kSequential || spec_.cores == 1 || usable_cpus(0).size() == 1;
    // A sandbox that counts no waits cannot be trusted with a thread's state either.
    return {.has_own_time = has_one_core && OwnClock().works(), .is_timed_whole = true};
  }

  Habits habits() const override {
    int64_t cpu_ns = 0;
    int64_t idle_ns = 0;
    int64_t sure_idle_ns = 0;
    for (const RunCost& run : runs_) {
      cpu_ns += run.cpu_ns;
      idle_ns += run.idle_ns;
      sure_idle_ns += run.sure_idle_ns();
    }
    // A wait that is shorter than in the run of its own has been covered by slower work.
    const bool hides_wait = first_run_.sure_idle_ns() * std::ssize(runs_) > idle_ns;
    return {.keeps_core_busy = cpu_ns >= 3 * sure_idle_ns && !hides_wait,
            .has_helpers = std::ranges::any_of(runs_, &RunCost::ignores_children)};
  }

  void bind_threads(int first_cpu, bool has_helpers) override {
    cpus_ = usable_cpus(static_cast<size_t>(first_cpu));
    if (!has_helpers || spec_.cores > 0)
      cpus_.resize(std::min(cpus_.size(), has_helpers ? spec_.cores : 1));
  }

  std::vector<int64_t> take_turn(const Turn& turn) override {
    std::vector<int64_t> durations(turn.iterations);
    for (int64_t& duration : durations) {
      CommandRun run(spec_, timeout_, cpus_);
      if (run.await_caller())
        throw WorkerFailure(spec_, "serves turns in some runs and not in others.");
      std::ranges::move(run.python_samples(), std::back_inserter(samples_));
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
  WorkerSpec spec_;
  double timeout_;
  RunCost first_run_;
  std::vector<size_t> cpus_;
  std::vector<RunCost> runs_;
  Round round_;
  std::vector<PythonSample> samples_;
};

}  // namespace

std::unique_ptr<Worker> whole_command_worker(const WorkerSpec& spec, double timeout,
                                             const RunCost& first_run) {
  return std::make_unique<WholeCommand>(spec, timeout, first_run);
}

}  // namespace bench
