#pragma once

#include "harness/cases/judge_options.hpp"
#include "harness/sampling/sampler.hpp"

namespace bench {

struct PairedOutcomes {
  // That of the host's part, and then a device's if there is one.
  std::vector<Outcome> parts{};
  // The rounds that a further one should be like.
  RoundPlan plan{};
};

// Chooses the pairing from the rehearsals, and takes rounds until the planner stops. The budget
// counts from `start`, by the host's clock.
PairedOutcomes decide_paired(const std::array<StartWorker, 2>& sides, const Footprints& footprints,
                             const PairingLimits& limits, const JudgeOptions& given,
                             const Host& host, double start);

// Takes the first round. Returns false if the sides, which ran well alone, fail whenever they meet,
// and must be kept apart. A failure that does not come again is a crash.
bool can_meet(const Pairing& pairing, const std::function<void()>& first_round);
void keep_apart(PairingChoice& choice);

// For rounds with one thread: the note that is due if the plain times are rough. Only those can
// show threads that work together less well.
Reason unchecked_threads(const Change& plain);

// Decides for a head that runs alone, against stored numbers.
Outcome decide_stored(const Samples& base, Sampler head, JudgeOptions options);

}  // namespace bench
