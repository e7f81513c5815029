#pragma once

#include "baselines/judge/policy.hpp"

namespace bench {

// The JSON of a suite's waiver that would let the regression pass, with some room for noise. Empty
// if none could, as for wrong outputs.
std::string suggested_waiver(const Outcome& outcome);

}  // namespace bench
