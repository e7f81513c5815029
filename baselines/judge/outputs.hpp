#pragma once

#include "baselines/judge/policy.hpp"
#include "baselines/model/comparison.hpp"

namespace bench {

// New NaNs or infinities always fail. Unless the policy says otherwise, other values fail if both
// sides ran the same model on the same inputs.
OutputsCheck compare_outputs(const CaseInfo& base, const CaseInfo& head, const Policy& policy);

}  // namespace bench
