#include "harness/automation/trial.hpp"

#include <cmath>

#include "baselines/model/metrics.hpp"
#include "baselines/model/statistics.hpp"
#include "harness/cases/judge_options.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "harness/sampling/rounds.hpp"
#include "harness/system/clock.hpp"

namespace bench {

bool Trial::measures_metrics() const {
  return (info.traits.is_timed_whole || info.metrics.contains(kSetupMetric)) &&
         info.metrics.contains(kPeakMemoryMetric);
}

int64_t Trial::budget() const {
  return std::llround(std::max(JudgeOptions().budget, 60 * std::ceil(4 * gate_seconds / 60)));
}

Trial try_case(const CaseSpec& spec, const Registry& registry) {
  constexpr double kUsualPairedRounds = 6;
  check_case(spec, registry, {.copies = 2});
  std::mt19937 random;
  const Stopwatch watch;
  const WorkerRound round = take_round({workers_of(current_worker(spec), INFINITY)}, {}, random)[0];
  const double whole = watch.seconds();

  const Case& measured = round.result.cases.at(0);
  std::vector<double> times;
  for (const Iteration& iteration : measured.rounds.at(0).iterations)
    times.push_back(measured.info.ns(iteration.duration));
  Trial trial{spec, measured.info, to_ms(median(times)), round.build.model_files,
              round.build.python};

  // A forked program pays for its imports once, and for the rest in each round.
  double each = whole;
  if (round.capabilities.is_forked) {
    std::map<std::string_view, int64_t> metrics = measured.info.metrics;
    const double steps =
        static_cast<double>(times.size() + measured.rounds[0].unprofiled.size() + 3);
    each = std::min(
        whole,
        (to_ms(static_cast<double>(metrics[kSetupMetric])) + (steps * trial.iteration_ms)) / 1000);
  }
  const double recorded_rounds = spec.threads() > 1 ? 48 : 16;
  trial.gate_seconds = 2 * (whole + ((kUsualPairedRounds - 1) * each));
  trial.recording_seconds =
      std::min(whole + ((recorded_rounds - 1) * each), static_cast<double>(trial.budget()));
  return trial;
}

}  // namespace bench
