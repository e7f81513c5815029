#pragma once

#include "baselines/model/comparison.hpp"
#include "harness/cases/judge_options.hpp"
#include "harness/runtimes/worker_spec.hpp"
#include "harness/sampling/made_files.hpp"
#include "harness/sampling/rounds.hpp"

namespace bench {

// After a paired regression, samples both sides in one more round, and notes which functions grew
// in the failing rows. Whatever goes wrong is a warning, and the verdict stands.
// `plan` is that of the gate's own rounds.
void explain_by_functions(const std::array<WorkerSpec, 2>& sides, const RoundPlan& plan,
                          MadeFiles& made, const JudgeOptions& options, Outcome& outcome);

// Samples another worker of a measured case, and gives the case's layers their functions.
void sample_functions(const WorkerSpec& worker, Case& measured);

}  // namespace bench
