#pragma once

#include "baselines/judge/policy.hpp"
#include "baselines/model/comparison.hpp"

namespace bench {

// New NaNs or infinities always fail. Unless the policy says otherwise, other values fail if both
// sides ran the same model on the same inputs.
OutputsCheck compare_outputs(const CaseInfo& base, const CaseInfo& head, const Policy& policy);

// Sets the outputs' check, and the counts of top classes, for a case of a sweep. Only outputs for
// the same inputs are compared.
void compare_probes(const CaseInfo& first, const CaseInfo& own, const Policy& policy,
                    RankedCase& ranked);

}  // namespace bench
