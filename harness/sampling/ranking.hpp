#pragma once

#include "baselines/judge/policy.hpp"
#include "harness/cases/case_spec.hpp"
#include "harness/system/progress.hpp"

namespace bench {

// Whether the cases of a sweep are several ways to run one network: they differ only in how it is
// implemented, or in their batch.
bool are_rivals(const std::vector<CaseSpec>& specs);

// Lets the cases take turns, and sets the result's ranking. `specs` are those of its cases, which
// measure_case() gave with probes.
void rank_cases(const std::vector<CaseSpec>& specs, const Policy& policy, const Progress& progress,
                Result& result);

}  // namespace bench
