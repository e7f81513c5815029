#pragma once

#include "baselines/history/change_points.hpp"
#include "baselines/history/record.hpp"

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
  // Against the first baseline.
  std::vector<Point> points{};
  std::vector<Shift> shifts{};
  std::optional<Drift> drift{};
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
  // Oldest first, without their rows.
  std::vector<Record> runs{};
  // The total first.
  std::vector<RowTrend> rows{};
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

  // How many of the last runs in a row had no verdict.
  size_t undecided_runs() const;

  // "abc123..def456": the commits between which the shift happened.
  std::string commit_range(const RowTrend& row, const Shift& shift) const;
};

// From one case's records, oldest first. `pinned_build` may be empty.
Trend analyse_history(const std::vector<Record>& records, const std::string& pinned_build);

}  // namespace bench
