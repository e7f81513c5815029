#pragma once

#include "baselines/history/change_points.hpp"
#include "baselines/history/record.hpp"
#include "baselines/history/standing.hpp"

namespace bench {

// A row's ratio to the pinned build, or else to the first baseline.
struct Drift {
  double ratio = 1;
  double low = 1;
  double high = 1;
  // Whether there is a pin, and the row is past the gate's limit beyond doubt.
  bool exceeds = false;
};

struct RowTrend {
  Level level = Level::total;
  std::string name{};
  double limit = 0;
  // Against the first baseline, on the kind of machine of each run.
  std::vector<Point> points{};
  std::optional<Drift> drift{};

  // Null if that run did not measure the row.
  const Point* point_of(size_t run) const;
};

// How one row moved in a step.
struct RowStep {
  // Of Trend::rows.
  size_t row = 0;
  // The logarithm of the ratio.
  double size = 0;
  // The runs between which it was seen.
  size_t before = 0;
  size_t after = 0;
  // 0 if the records have no times.
  double added_ms = 0;
};

// One lasting change of a case, however many rows and kinds of machine show it.
struct HistoryStep {
  // The last run that is known to lack it, and the first that has it.
  size_t before = 0;
  size_t after = 0;
  // The total first, then by falling size in milliseconds.
  std::vector<RowStep> rows{};
  // The kinds of machine that show it; empty if all do that ran on both sides of it.
  std::vector<std::string> machines{};

  bool is_slower() const { return rows[0].size > 0; }
};

enum class DriftGap : uint8_t {
  none,
  // The newest run did not take turns with the pin, or with a build that a chain leads to from
  // there.
  unpaired,
  // The total's interval reaches past its limit.
  too_wide,
  // Some records are damaged, or dated in the future, and any of them may be the newest.
  bad_records,
};

struct Trend {
  std::string id{};
  // Oldest first. Of their rows, only those with a cause are kept.
  std::vector<Record> runs{};
  // The total first.
  std::vector<RowTrend> rows{};
  // Oldest first.
  std::vector<HistoryStep> steps{};
  // One for each kind of machine.
  std::vector<MachineStanding> kinds{};
  // The drift of the rows, and all below that concerns it, are those of the kind where it is worst.
  std::string drift_machine{};
  // What drift is measured against, in words.
  std::string drift_basis{};

  bool is_pinned = false;
  // When the pin was set, if that is known.
  std::string pin_date{};

  // Why it is not known how far a pinned case has drifted, if it is not.
  DriftGap gap = DriftGap::none;
  // For how many of the last runs that has been so.
  size_t unchecked_runs = 0;

  bool has_drifted() const;
  bool is_drift_checked() const { return is_pinned && (gap == DriftGap::none || has_drifted()); }

  // The most runs in a row that had no verdict, on any kind of machine that is current.
  size_t undecided_runs() const;

  // The current kinds of machine that it fails on, the one that began first.
  std::vector<const MachineStanding*> failing_kinds() const;

  // The newest run on the kind of machine where it stands worst. There must be a run.
  size_t worst_run() const;

  // The kinds of machine, in the order in which they appear.
  std::vector<std::string> machines() const;
};

// From one case's records, oldest first. `pinned_build` may be empty.
Trend analyse_history(const std::vector<Record>& records, const std::string& pinned_build);

}  // namespace bench
