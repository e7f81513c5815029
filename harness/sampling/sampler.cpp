#include "harness/sampling/sampler.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace bench {

Sampler::Sampler(std::vector<StartWorker> workers, Host host, RoundPlan plan)
    : workers_(std::move(workers)),
      host_(std::move(host)),
      start_(host_.clock()),
      random_(host_.seed),
      cpus_(host_.cpus()),
      plan_(std::move(plan)),
      sides_(workers_.size()) {
  // Pairs go on from round to round. A best time needs the same requests each time.
  plan_.first_request = workers_.size() == 1 ? 0 : host_.first_request();
  // Forks share the luck of one start, and a start is what a paired test counts.
  plan_.may_fork = workers_.size() == 1;
  plan_.run_together = host_.run_together;
}

std::vector<RoundPlan> Sampler::next_plans(const RoundLength& length) const {
  RoundPlan plan = plan_;
  plan.length = length;
  // Samples keep the description of their first round.
  plan.is_brief = head().round_count() > 0;
  if (workers_.size() == 1) {
    // A best time needs only one quiet core, so rounds try each.
    plan.first_cpu = cpus_[head().round_count() % cpus_.size()];
    return {plan};
  }
  const std::vector<int> cpus = host_.cpus();
  const RoundShape shape = shape_of_round(plan.rehearsed, length);
  std::vector plans(std::min(plan.pairing.parallel_rounds, cpus.size()), plan);
  for (size_t at = 0; at < plans.size(); ++at) {
    plans[at].is_brief |= at > 0;
    // A pair shares one core, since cores have neighbours of their own.
    plans[at].first_cpu = cpus[at];
    plans[at].first_request = plan.first_request.value_or(0) +
                              static_cast<int64_t>(at * std::max(shape.profiled, shape.unprofiled));
  }
  return plans;
}

void Sampler::add_round(const RoundLength& length) {
  const std::vector<RoundPlan> plans = next_plans(length);
  std::vector<std::mt19937> randoms;
  while (randoms.size() < plans.size()) randoms.emplace_back(random_());
  std::vector<std::vector<WorkerRound>> rounds(plans.size());
  host_.run_together(plans.size(),
                     [&](size_t at) { rounds[at] = take_round(workers_, plans[at], randoms[at]); });
  const auto plainer = std::ranges::find_if(
      rounds, [&](const auto& round) { return round[0].pairing != plan_.pairing; });
  if (plainer == rounds.end()) {
    for (const std::vector<WorkerRound>& round : rounds) keep(round);
    return;
  }
  plan_.pairing = plainer->at(0).pairing;
  sides_.assign(workers_.size(), {});
  // The first round must not be brief, nor have run beside others that its pairing does not allow.
  if (plans.size() > 1 || plans[0].is_brief) return add_round(length);
  keep(*plainer);
}

void Sampler::keep(const std::vector<WorkerRound>& rounds) {
  const bool is_alone = workers_.size() == 1;
  for (size_t at = 0; at < rounds.size(); ++at) {
    const std::vector<Case>& parts = rounds[at].result.cases;
    Samples& side = sides_[at][0];
    if (side.round_count() > 0 && side.info.source != parts.at(0).info.source)
      fail(
          "the command serves turns in some runs and not in others, so its times cannot be "
          "compared.");
    side.add(parts.at(0));
    if (parts.size() > 1 && parts[1].info.traits.is_device) sides_[at][1].add(parts[1]);
    if (is_alone) host_.time_controls(side);
  }
  head_build_ = rounds.back().build;
  if (!is_alone)
    plan_.first_request = plan_.first_request.value_or(0) + std::ssize(head().total.back().values);
}

}  // namespace bench
