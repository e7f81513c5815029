#include "harness/sampling/sampler.hpp"

#include <sys/sysinfo.h>

#include "base/error.hpp"

namespace bench {

Sampler::Sampler(std::vector<StartWorker> workers, Host host, RoundPlan plan)
    : workers_(std::move(workers)),
      host_(std::move(host)),
      start_(host_.clock()),
      random_(host_.seed),
      plan_(std::move(plan)),
      sides_(workers_.size()) {
  // Pairs go on from round to round. A best time needs the same requests each time.
  plan_.first_request = workers_.size() == 1 ? 0 : host_.first_request();
  // Forks share the luck of one start, and a start is what a paired test counts.
  plan_.may_fork = workers_.size() == 1;
  plan_.run_together = host_.run_together;
}

void Sampler::add_round(const RoundLength& length) {
  const bool is_alone = workers_.size() == 1;
  // A best time needs only one quiet core, so rounds try each. A pair shares one, since cores have
  // neighbours of their own.
  plan_.first_cpu =
      is_alone ? static_cast<int>(head().round_count()) % ::get_nprocs() : host_.cpu();
  plan_.length = length;
  const std::vector<WorkerRound> rounds = take_round(workers_, plan_, random_);
  if (std::exchange(plan_.pairing, rounds[0].pairing) != plan_.pairing)
    sides_.assign(rounds.size(), {});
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
