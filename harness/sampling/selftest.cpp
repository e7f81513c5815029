#include "harness/sampling/selftest.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "harness/runtimes/runtimes.hpp"
#include "harness/sampling/one_workload.hpp"
#include "harness/sampling/recording.hpp"
#include "harness/system/clock.hpp"
#include "harness/system/interruption.hpp"
#include "harness/system/process.hpp"
#include "harness/system/program.hpp"

namespace bench {
namespace {

// So that the rates are not those of one lucky or unlucky baseline.
constexpr size_t kTrialsPerBaseline = 10;

double planted_slowdown(Method method, Planted planted, const SelftestPlan& plan,
                        const Policy& policy) {
  if (planted == Planted::nothing) return 0;
  if (plan.slowdown) return *plan.slowdown;
  if (method == Method::paired && policy.is_strict)
    return planted == Planted::network ? 0.015 : 0.05;
  if (method == Method::paired) return planted == Planted::network ? 0.05 : 0.15;
  return planted == Planted::network ? 0.15 : 0.30;
}

class Trials {
 public:
  Trials(const CaseSpec& spec, JudgeOptions options)
      : spec_(spec), options_(std::move(options)), plain_(current_worker(spec)) {
    options_.progress = no_progress;
    options_.names_functions = false;
    Sampler first_round({workers_of(plain_, options_.timeout())});
    first_round.add_round();
    first_round_ = first_round.head();
  }

  void run(TrialCounts& counts) {
    WorkerSpec head = plain_;
    std::string victim;
    if (counts.planted == Planted::layer) {
      std::ranges::sample(layers_near_one_percent(first_round_), &victim, 1, random_);
      head.delays[victim] = counts.slowdown;
    } else if (counts.planted == Planted::network) {
      for (const Row& row : first_round_.info.rows) head.delays[row.name] = counts.slowdown;
    }
    const Outcome result = counts.method == Method::paired
                               ? sample_paired(plain_, head, options_).at(0)
                               : sample_against(baseline(), head, options_);
    ++counts.trials;
    if (result.verdict == Verdict::pass && result.diff.total) {
      ++counts.passed;
      counts.seconds.push_back(result.evidence.seconds);
      counts.detectable.push_back(result.diff.total->detectable);
    } else if (result.verdict == Verdict::regression) {
      ++counts.flagged;
      const auto blamed = ranked(result.diff.layers, {RowVerdict::slower});
      if (victim.empty() || (blamed.size() == 1 && blamed[0]->name == victim)) ++counts.caught;
    }
  }

  double time_plain_run() const {
    const ScratchFolder empty_store;
    Launch launch{{program_path(), "run", "--store", empty_store.path()}, plain_.variables};
    std::ranges::copy(spec_.arguments(), std::back_inserter(launch.command));
    const Stopwatch watch;
    const std::optional<Exit> exit = Process(launch).wait(INFINITY);
    if (!exit || !exit->succeeded()) fail("`bench run {}` fails.", spec_.flags());
    return watch.seconds();
  }

 private:
  const Samples& baseline() {
    if (stored_trials_++ % kTrialsPerBaseline == 0)
      baseline_ =
          require_fit(record_rounds(Sampler({workers_of(plain_, options_.timeout())}), options_))
              .side;
    return baseline_;
  }

  const CaseSpec& spec_;
  JudgeOptions options_;
  WorkerSpec plain_;
  Samples first_round_;
  Samples baseline_;
  size_t stored_trials_ = 0;
  std::mt19937 random_{std::random_device()()};
};

}  // namespace

std::vector<std::string> layers_near_one_percent(const Samples& side) {
  std::vector<std::pair<double, std::string>> distances;
  for (size_t row = 0; row < side.whole.size(); ++row) {
    if (side.info.rows[row].role != RowRole::layer) continue;
    const double share = (best_time({&side.whole[row]}) + 1) / best_time({&side.total});
    distances.emplace_back(std::abs(std::log(share / 0.01)), side.info.rows[row].name);
  }
  std::ranges::sort(distances);
  std::vector<std::string> names;
  for (const auto& [distance, name] : distances) {
    if (names.empty() || distance < std::log(1.2)) names.push_back(name);
  }
  return names;
}

SelftestResult run_selftest(const CaseSpec& spec, const SelftestPlan& plan,
                            const JudgeOptions& options) {
  SelftestResult result{spec.id()};
  std::vector<size_t> order;
  for (const Method method : plan.methods) {
    for (const Planted planted : plan.kinds) {
      order.insert(order.end(), static_cast<size_t>(plan.trials), result.counts.size());
      result.counts.push_back(
          {method, planted, planted_slowdown(method, planted, plan, options.policy)});
    }
  }
  std::ranges::shuffle(order, std::random_device());
  try {
    Trials trials(spec, options);
    for (size_t done = 0; done < order.size(); ++done) {
      options.progress(fmt::format("{}: trial {} of {}", result.id, done + 1, order.size()),
                       static_cast<double>(done) / static_cast<double>(order.size()));
      if (done % kTrialsPerBaseline == 0) result.run_seconds.push_back(trials.time_plain_run());
      trials.run(result.counts[order[done]]);
    }
  } catch (const Interrupted& error) {
    result.cut_short = error.what();
  } catch (const TooNoisy& error) {
    result.cut_short = error.what();
  }
  return result;
}

}  // namespace bench
