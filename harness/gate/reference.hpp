#pragma once

#include <optional>

#include "baselines/store/reference_build.hpp"
#include "baselines/store/store.hpp"
#include "harness/cases/judge_options.hpp"
#include "harness/runtimes/worker_spec.hpp"

namespace bench {

// A baseline's kept build, its substitute, or its checkout, ready to run.
struct Reference {
  WorkerSpec worker{};
  std::optional<Substitute> substitute{};
  // Keeps the build from being pruned.
  Descriptor hold{};
  // See TodaysValues::changed.
  std::set<std::string> changed_values{};
};

// Throws if it is lost, or is no longer what was recorded.
Reference open_reference(const Store& store, const Baseline& baseline, const WorkerSpec& head,
                         const JudgeOptions& options);

// A few rounds of it, taken as the baseline's own were: alone, and by the wall clock.
Samples time_reference_alone(const Store& store, const Baseline& baseline, const WorkerSpec& head,
                             const JudgeOptions& options);

}  // namespace bench
