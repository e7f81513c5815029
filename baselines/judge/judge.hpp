#pragma once

#include <array>
#include <optional>
#include <string>

#include "baselines/judge/circumstances.hpp"
#include "baselines/judge/policy.hpp"

namespace bench {

// What the rounds so far show.
struct Look {
  // Without the two sides, which the caller owns.
  Outcome outcome;
  // Whether another round could change the verdict, or name another culprit.
  bool wants_more = false;
  // Whether what is unclear shows only in long rounds.
  bool wants_long_rounds = false;
  // Whether the total or a metric is unclear, and whether an operator or a layer is.
  bool wants_total = true;
  bool wants_rows = true;
};

// A pure function of the samples, meant to be called after every round: the risks of sequential.hpp
// cover all looks. Both sides must have a round.
// This is the one function that gives a measured case its verdict.
Look judge(const Samples& base, const Samples& head, Method method, const Policy& policy,
           const Circumstances& known = {});

// The same for samples that cannot grow, with the sides moved into the comparison.
Outcome judge_files(Samples base, Samples head, const Policy& policy,
                    const Circumstances& known = {});

// Why these samples are too noisy to serve as a baseline, if they are.
Reason unfit_as_baseline(const Samples& side);

}  // namespace bench
