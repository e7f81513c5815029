#pragma once

#include "baselines/model/comparison.hpp"

namespace bench {

// Whether the head's time, or its memory, grows with the calls where the base's does not. The
// longest of the paired rounds shows that.
std::vector<Cause> growth_causes(const Samples& base, const Samples& head, const Change& total);

// A note if the head is much faster in all calls but a process's first, as it would be if it only
// remembered the answer to an input that is repeated.
Reason gain_on_repeats(const Diff& found);

}  // namespace bench
