#pragma once

#include "baselines/model/comparison.hpp"
#include "harness/cases/judge_options.hpp"
#include "harness/runtimes/worker_spec.hpp"

namespace bench {

// After a paired regression, samples both sides in one more round, and notes which functions grew
// in the failing rows. Whatever goes wrong is a warning, and the verdict stands.
void explain_by_functions(const WorkerSpec& base, const WorkerSpec& head,
                          const JudgeOptions& options, Outcome& outcome);

// Samples another worker of a measured case, and gives the case's layers their functions.
void sample_functions(const WorkerSpec& worker, Case& measured);

}  // namespace bench
