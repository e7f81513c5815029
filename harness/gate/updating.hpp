#pragma once

#include <functional>

#include "baselines/store/store.hpp"
#include "harness/gate/jobs.hpp"

namespace bench {

// Replaces baselines. One that is or may be slower than the last is accepted only with a reason.
struct Updater {
  const Store& store;
  // The user's, for the log.
  std::string reason;
  // Told what changes from the last baseline, before that is accepted or refused.
  std::function<void(const Outcome& change)> show_change;
  std::function<void(const std::string& warning)> warn;
  std::function<void(const Samples& side, const Path& file)> show_stored;
  // Whether the update follows a gate, with nobody there to give a reason or to try again.
  bool is_unattended = false;

  // `as_stored` holds the same runs, read as the old baseline's were.
  void from_files(const std::vector<Samples>& sides, const std::vector<Samples>& as_stored) const;
  // Noisy times are stored, and marked, where a reference build makes them needless. Otherwise it
  // throws TooNoisy.
  void by_measuring(const Job& job) const;
};

// Whether the case has no baseline, or passed this gate under a waiver or with a certain gain.
bool is_update_due(const Store& store, const Comparison& gate, const std::string& id);

// A baseline that was recorded in a slow spell would hide slowdowns. Where the gate ran the same
// build on this kind of machine and found it faster, those rounds are added to the record. Only
// rounds of the build alone are: after a paired gate, `time_alone` takes them.
void refine_baseline(const Store& store, Outcome& gate,
                     const std::function<Samples(const Baseline&)>& time_alone);

// Notes it for each of the gate's cases that lacked a baseline and now has one.
void note_first_baselines(const Store& store, Comparison& gate);

}  // namespace bench
