#pragma once

#include "baselines/judge/evidence.hpp"
#include "baselines/judge/policy.hpp"

namespace bench {

// Fills in memory, set-up, the first iteration and CPU time. `criteria` needs no limits.
void compare_overheads(const Samples& base, const Samples& head, Method method,
                       const Policy& policy, RowThreshold threshold, Diff& found);

}  // namespace bench
