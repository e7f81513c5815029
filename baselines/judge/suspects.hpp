#pragma once

#include "baselines/model/comparison.hpp"

namespace bench {

// Sets one run against a baseline. That is too little for a verdict, so "slower" here marks a
// suspect: a row beyond the baseline's worst round, by more than this run's own noise explains.
Outcome find_suspects(const Samples& base, const Samples& run);

}  // namespace bench
