#pragma once

#include <array>
#include <optional>
#include <string>

#include "baselines/judge/policy.hpp"

namespace bench {

struct InterimOutcome {
  // Without the two sides, which the caller owns.
  Outcome outcome;
  // Whether another round could change the verdict, or name another culprit.
  bool wants_more = false;
};

// A pure function of the samples, meant to be called after every round: the chance of a false alarm
// is 1% over all looks, rows and cases together. Both sides must have a round.
// In paired rounds, a slowdown must also show in those from `fresh_from` on.
InterimOutcome judge(const Samples& base, const Samples& head, Method method, const Policy& policy,
                     size_t fresh_from = 0);

// The same for samples that cannot grow, with the sides moved into the comparison.
Outcome judge_files(Samples base, Samples head, const Policy& policy);

// Why these samples are too noisy to serve as a baseline, if they are.
Reason unfit_as_baseline(const Samples& side);

}  // namespace bench
