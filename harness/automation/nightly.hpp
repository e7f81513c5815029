#pragma once

#include "baselines/store/store.hpp"
#include "harness/automation/project.hpp"

namespace bench {

struct NightOptions {
  Project project;
  Store store;
  // For the reports.
  Path out;
  // The branch of "origin" that the store lives on; may be empty.
  std::string data_branch{};
  // Judges and records nothing, as for a branch other than the main one.
  bool is_read_only = false;
  Tolerated tolerated = Tolerated::precision;
  // Told the night's outcomes, once it is known which baselines were recorded.
  std::function<void(const Comparison&)> show = [](const Comparison& /*comparison*/) {};
};

// Builds the checkout, rebuilds lost reference builds, gates and records each case, stores the
// baselines that are due, checks the history and prunes. A case without a verdict that is tolerated
// still counts when it is the third in a row.
Verdict run_night(const NightOptions& options);

// The measuring part of a night, for some of its cases. It leaves the store alone.
Verdict run_night_shard(const NightOptions& options, const Shard& shard);

// The rest of that night: it merges the shards that are in `out`, and alone writes the store.
Verdict merge_night(const NightOptions& options);

}  // namespace bench
