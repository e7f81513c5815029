#pragma once

#include "baselines/judge/policy.hpp"
#include "baselines/model/comparison.hpp"

namespace bench {

// New NaNs or infinities always fail. Unless the policy says otherwise, so do outputs that vanish
// or change their shape, and other values fail if the model and the user's code are the same.
OutputsCheck compare_outputs(const CaseInfo& base, const CaseInfo& head, const Policy& policy,
                             bool data_changed = false);

// Whether the base always gives the same answer, and the head hardly ever does.
bool stops_repeating(const Samples& base, const Samples& head);

// Sets the outputs' check, and the counts of top classes, for a case of a sweep. Only outputs for
// the same inputs are compared.
void compare_probes(const CaseInfo& first, const CaseInfo& own, const Policy& policy,
                    RankedCase& ranked);

}  // namespace bench
