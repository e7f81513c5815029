#pragma once

#include <optional>
#include <span>

#include "baselines/history/record.hpp"

namespace bench {

// An older run says nothing of how things stand.
inline constexpr int64_t kCurrentDays = 30;

// Since 1970, of a date such as a record's.
int64_t day_number(const std::string& date);

// What the verdicts say of a case on one kind of machine. All indices are of the case's runs.
struct MachineStanding {
  std::string machine{};
  size_t last_run = 0;
  // The first of the failures that no pass on this kind has followed, and the last pass before it.
  std::optional<size_t> failing_since{};
  std::optional<size_t> last_pass{};
  size_t last_failure = 0;
  size_t failed_runs = 0;
  // How many of its last runs in a row had no verdict, and the first of them.
  size_t undecided_runs = 0;
  size_t undecided_since = 0;
  // It is missed after so many days without a run. Hosted runners come in no fixed order.
  int64_t days_until_missed = 0;
  // Whether it ran recently enough, beside the other kinds, for its verdicts to count.
  bool is_current = true;
};

// In the order in which the kinds first appear in `runs`, which has the oldest first.
std::vector<MachineStanding> standings_of(std::span<const Record> runs);

}  // namespace bench
