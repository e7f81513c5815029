#include "harness/sampling/ranking.hpp"

#include <cmath>

#include "baselines/formats/json.hpp"
#include "baselines/formats/result_file.hpp"
#include "baselines/judge/outputs.hpp"
#include "baselines/judge/tournament.hpp"
#include "baselines/model/aggregate.hpp"
#include "baselines/model/masking.hpp"
#include "baselines/model/statistics.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "harness/sampling/rehearsal.hpp"
#include "harness/sampling/rounds.hpp"
#include "harness/system/machine.hpp"

namespace bench {
namespace {

// Takes the rounds of pairs of cases.
class Referee {
 public:
  Referee(const std::vector<CaseSpec>& specs, std::vector<double> guesses_ns, Progress progress)
      : specs_(specs),
        guesses_ns_(std::move(guesses_ns)),
        progress_(std::move(progress)),
        times_(specs.size()) {
    // Enough to see waits and helpers. Late costs are not ranked.
    constexpr RehearsalLength kLength{.calls = 5, .seconds = 0.2};
    for (const CaseSpec& spec : specs) {
      starts_.push_back(workers_of(current_worker(spec), INFINITY));
      footprints_.push_back(
          rehearse(starts_.back(), runtime_of(spec).runs_in_folder, kLength, host_));
    }
  }

  double play(size_t first, size_t second) {
    constexpr double kRoundNs = 0.25e9;
    // Runtimes differ in what it costs them to wake up, and one that serves requests is awake.
    constexpr double kTurnSeconds = 0.03;
    progress_(fmt::format("{} against {}", specs_[first].id(), specs_[second].id()), 0);
    const auto [pairing, is_new] = pairings_.try_emplace({first, second});
    if (is_new) pairing->second = plan_for(first, second);
    RoundPlan& plan = pairing->second;
    const double iterations =
        std::clamp(kRoundNs / (guesses_ns_[first] + guesses_ns_[second]), 3.0, 50.0);
    plan.length = {.iterations = static_cast<size_t>(iterations),
                   .turn_seconds = kTurnSeconds,
                   .needs_rows = false};
    plan.first_cpu = host_.cpu();
    const std::vector<WorkerRound> rounds =
        take_round({starts_[first], starts_[second]}, plan, random_);
    plan.pairing = rounds[0].pairing;
    const std::array sides = {iteration_times(rounds[0].result.cases.at(0)),
                              iteration_times(rounds[1].result.cases.at(0))};
    times_[first].push_back(median(sides[0]));
    times_[second].push_back(median(sides[1]));
    // Iterations of one turn met the same noise.
    std::vector<double> gaps(std::min(sides[0].size(), sides[1].size()));
    for (size_t at = 0; at < gaps.size(); ++at) gaps[at] = std::log(sides[0][at] / sides[1][at]);
    return median(gaps);
  }

  double usual_ns(size_t at) const { return median(times_[at]); }

 private:
  RoundPlan plan_for(size_t first, size_t second) const {
    const Footprints sides = {footprints_[first], footprints_[second]};
    // Forks would all share one layout's luck, which the intervals could not show.
    RoundPlan plan{
        .pairing = choose_pairing(sides, {.may_start_together = this_machine().cores > 1}).pairing,
        .may_fork = false,
        .rehearsed = {}};
    for (const size_t at : {first, second})
      plan.rehearsed.add(footprints_[at].capabilities, std::llround(guesses_ns_[at]));
    return plan;
  }

  const std::vector<CaseSpec>& specs_;
  std::vector<double> guesses_ns_;
  Progress progress_;
  std::vector<std::vector<double>> times_;
  std::vector<StartWorker> starts_;
  std::vector<Footprint> footprints_;
  std::map<std::pair<size_t, size_t>, RoundPlan> pairings_;
  Host host_ = this_host();
  std::mt19937 random_{host_.seed};
};

double cores_per_sample(const CaseInfo& info) {
  return std::max(property_number(info.config, "threads"), 1.0) /
         std::max(property_number(info.config, "batch"), 1.0);
}

}  // namespace

bool are_rivals(const std::vector<CaseSpec>& specs) {
  for (const CaseOption& option : case_options()) {
    if (option.role != OptionRole::workload || option.name == "batch") continue;
    // Runtimes have defaults of their own.
    const auto given = [name = std::string(option.name)](const CaseSpec& spec) {
      return spec.was_given(name) ? spec.text(name) : "";
    };
    if (std::ranges::any_of(specs,
                            [&](const CaseSpec& spec) { return given(spec) != given(specs[0]); }))
      return false;
  }
  return specs.size() > 1;
}

void rank_cases(const std::vector<CaseSpec>& specs, const Policy& policy, const Progress& progress,
                Result& result) {
  std::vector<RankedCase> ranked(specs.size());
  std::vector<Tournament::Entrant> entrants;
  std::vector<double> guesses_ns;
  for (size_t at = 0; at < specs.size(); ++at) {
    ranked[at] = {
        .id = specs[at].id(),
        .suite_entry = json_line(properties_json(with_storable_commands(specs[at].request())))};
    compare_probes(result.cases[0].info, result.cases[at].info, policy, ranked[at]);
    guesses_ns.push_back(quantile(iteration_times(result.cases[at]), 0));
    entrants.push_back({std::log(guesses_ns.back()), 0, !ranked[at].outputs.fails});
  }
  Referee referee(specs, guesses_ns, progress);
  Tournament tournament([&](size_t first, size_t second) { return referee.play(first, second); });
  const size_t leader = tournament.settle(entrants);
  std::vector<Tournament::Entrant> per_core = entrants;
  for (size_t at = 0; at < specs.size(); ++at) {
    entrants[at].guess = per_core[at].guess = tournament.gap(at, leader).value;
    per_core[at].handicap = std::log(cores_per_sample(result.cases[at].info));
  }
  if (std::ranges::any_of(
          per_core, [&](const auto& each) { return each.handicap != per_core[0].handicap; })) {
    tournament.settle(per_core);
    for (const auto& [at, place] : tournament.places()) ranked[at].throughput_place = place;
    // Those rounds tell of the latencies too.
    tournament.settle(entrants);
  }
  for (const auto& [at, place] : tournament.places()) {
    const Gap gap = tournament.gap(at, 0);
    RankedCase& own = result.ranking.emplace_back(ranked[at]);
    own.ratio = std::exp(gap.value);
    own.low = std::exp(gap.value - gap.margin);
    own.high = std::exp(gap.value + gap.margin);
    own.ms = to_ms(referee.usual_ns(leader) * std::exp(tournament.gap(at, leader).value));
    own.place = place;
    own.samples_per_core_second = 1e3 / (own.ms * cores_per_sample(result.cases[at].info));
    own.rounds = static_cast<int64_t>(tournament.rounds_of(at));
  }
}

}  // namespace bench
