#pragma once

#include "baselines/judge/policy.hpp"

namespace bench {

// The JSON of the waivers, with commas between them, that would let the case pass and little
// more. Their reason is left to the user. Empty for a pass and for an error.
std::string suggested_waiver(const Outcome& outcome);

}  // namespace bench
