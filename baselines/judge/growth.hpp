#pragma once

#include "baselines/model/comparison.hpp"

namespace bench {

// Whether the head's time, or its memory, grows with the calls where the base's does not. The
// longest of the paired rounds shows that.
std::vector<Cause> growth_causes(const Samples& base, const Samples& head, const Change& total);

}  // namespace bench
