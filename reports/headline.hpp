#pragma once

#include <string>

#include "baselines/model/comparison.hpp"

namespace bench {

// The answer in a few sentences, which begin with what failed.
std::string headline(const Outcome& comparison);

// A few words on what failed or stood in the way, for a list of cases. Empty for a pass.
std::string deciding_reason(const Outcome& comparison);

}  // namespace bench
