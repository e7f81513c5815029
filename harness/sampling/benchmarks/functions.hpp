#pragma once

#include "harness/runtimes/worker_spec.hpp"
#include "harness/sampling/benchmarks/decision.hpp"
#include "harness/sampling/made_files.hpp"

namespace bench {

// Samples the worst of the failing benchmarks on both sides, and notes which functions and modules
// grew. Whatever goes wrong is a warning, and the verdict stands.
void explain_benchmarks(const std::array<WorkerSpec, 2>& sides, MadeFiles& made,
                        const JudgeOptions& options, SuiteOutcome& suite);

// Samples each benchmark of a measured suite, and gives its row the functions.
void sample_benchmarks(const WorkerSpec& worker, Case& measured);

}  // namespace bench
