#pragma once

#include <optional>

#include "baselines/store/store.hpp"
#include "harness/cases/judge_options.hpp"
#include "harness/gate/jobs.hpp"
#include "harness/runtimes/worker_spec.hpp"

namespace bench {

// Judges the head against the store's baseline of the case. Without a method: paired with the
// reference build if one can run here, else against the stored numbers, with a warning.
Outcome gate_case(const Store& store, const WorkerSpec& head, std::optional<Method> method,
                  const JudgeOptions& options);

struct UnusableBuild {
  // Else it is there, and cannot run here.
  bool is_lost = true;
  std::string message{};
};

// Paired with the baseline's kept build, its substitute, or its checkout.
std::variant<Outcome, UnusableBuild> compare_with_build(const Store& store,
                                                        const Baseline& baseline,
                                                        const WorkerSpec& head,
                                                        const JudgeOptions& options);

// A case that a sweep would skip must not vanish if it has a baseline.
void refuse_skips_with_baselines(const Store& store, std::vector<Job>& jobs);

// The case's baselines for all kinds of machine, newest first: a slowdown that one kind accepted
// holds for the others. Another kind's damaged file is passed over if `machine` has its own.
std::vector<Baseline> baselines_for(const Store& store, const std::string& id,
                                    const Environment& machine);

// The one that is of the machine's kind, or else the first.
const Baseline& numbers_among(const std::vector<Baseline>& baselines, const Environment& machine);

// A comparison without a verdict that says how to get a baseline, and which cases have one.
Outcome without_baseline(const Store& store, const std::string& id);

}  // namespace bench
