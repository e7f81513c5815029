#pragma once

#include "baselines/history/trend.hpp"
#include "baselines/store/store.hpp"
#include "harness/cases/judge_options.hpp"
#include "harness/runtimes/worker_spec.hpp"

namespace bench {

// A link's error stays in the trend for ever, so it gets more rounds than a verdict needs.
inline constexpr size_t kLinkRounds = 16;

// Adds a gate's comparison to the history. `flags` name its case, if it can be run again.
void record_run(const Store& store, const Outcome& result, const std::string& flags = "");

// Where a build is pinned and is not the one that `result` was judged against, measures against
// that too and records it. If it cannot, `result` gets a warning.
void record_drift(const Store& store, Outcome& result, const WorkerSpec& head,
                  JudgeOptions options);

// Records how a new baseline's build stands to the last one, if `change` was paired.
void record_link(const Store& store, const Outcome& change, const std::string& new_build);

// Inconclusive for a pinned case whose drift no paired run has measured.
Verdict drift_verdict(const Trend& trend);

// Of the history in one of the store's folders; none if it is empty. Damaged records are named in
// `faults`.
std::optional<Trend> trend_in(const Store& store, const Path& folder,
                              std::vector<std::string>& faults);

}  // namespace bench
