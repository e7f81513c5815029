#pragma once

#include "base/error.hpp"
#include "baselines/store/reference_build.hpp"
#include "harness/cases/judge_options.hpp"
#include "harness/runtimes/worker_spec.hpp"
#include "harness/sampling/sampler.hpp"

namespace bench {

// The makings of a baseline.
struct Recording {
  Samples side{};
  // None for a recording read from files.
  std::optional<ReferenceBuild> build{};
  std::optional<Checkout> checkout{};
  // Why the times are too noisy to be compared with, if they are.
  Reason flaw{};
};

// The machine was too noisy for the times to serve as a baseline.
class TooNoisy : public Error {
 public:
  using Error::Error;
};

// Takes rounds of one worker until they are fit for a baseline. If the budget ends first, the
// recording says what is wrong with it.
Recording record_rounds(Sampler sampler, const JudgeOptions& options);

// Does work that runs one side alone. Then it removes what that side cached outside its checkout,
// on which the head of a later gate would run.
void leaving_no_cache(const WorkerSpec& worker, double timeout, const std::function<void()>& work);

// Rounds for a case's baseline, which leave no cache.
Recording record_case(const WorkerSpec& worker, const JudgeOptions& options);

// Returns it, or throws TooNoisy if it has a flaw.
Recording require_fit(Recording recording);

}  // namespace bench
