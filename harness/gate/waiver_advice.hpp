#pragma once

#include "baselines/judge/policy.hpp"

namespace bench {

// The JSON of the waivers, with commas between them, that would let the regression pass and little
// more. Their reason is left to the user. Empty if none could, as for wrong outputs.
std::string suggested_waiver(const Outcome& outcome);

}  // namespace bench
