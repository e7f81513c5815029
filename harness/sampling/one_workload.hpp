#pragma once

#include "harness/cases/judge_options.hpp"
#include "harness/runtimes/worker_spec.hpp"
#include "harness/sampling/sampler.hpp"

namespace bench {

// Models with open axes are fed guessed shapes, and two guesses may differ. These see to it that
// both sides do the same work, or else that there is no pass.

// Rehearses, decides, and after a failure looks for the functions. A worker keeps the shapes that
// it was given. The outcome of the host's part is followed by a
// device's, if there is one.
std::vector<Outcome> sample_paired(WorkerSpec& base, WorkerSpec& head, JudgeOptions options);

Outcome sample_against(const Samples& base, WorkerSpec head, JudgeOptions options);

}  // namespace bench
