#include "baselines/history/standing.hpp"

#include <algorithm>
#include <ctime>

namespace bench {
namespace {

void add_verdict(const Record& run, size_t at, bool has_baseline, MachineStanding& kind) {
  if (run.verdict == Verdict::pass) {
    kind.failing_since.reset();
    kind.failed_runs = kind.undecided_runs = 0;
    kind.last_pass = at;
  } else if (run.verdict == Verdict::regression) {
    kind.failing_since = kind.failing_since.value_or(at);
    kind.last_failure = at;
    kind.undecided_runs = 0;
    ++kind.failed_runs;
  } else if (has_baseline && kind.undecided_runs++ == 0) {
    kind.undecided_since = at;
  }
}

}  // namespace

int64_t day_number(const std::string& date) {
  constexpr int64_t kSecondsPerDay = 86'400;
  std::tm parts{};
  ::strptime(date.c_str(), "%F", &parts);
  return ::timegm(&parts) / kSecondsPerDay;
}

std::vector<MachineStanding> standings_of(std::span<const Record> runs) {
  constexpr int64_t kFewestDaysUntilMissed = 3;
  std::vector<MachineStanding> kinds;
  // Runs before the first baseline had nothing to be judged by, however many were cut short.
  bool has_baseline = false;
  for (size_t at = 0; at < runs.size(); ++at) {
    const Record& run = runs[at];
    const auto known = std::ranges::find(kinds, run.machine, &MachineStanding::machine);
    MachineStanding& kind =
        known == kinds.end() ? kinds.emplace_back(MachineStanding{run.machine, at}) : *known;
    const int64_t pause = day_number(run.date) - day_number(runs[kind.last_run].date);
    kind.days_until_missed = std::clamp(std::max(kind.days_until_missed, 2 * pause),
                                        kFewestDaysUntilMissed, kCurrentDays);
    kind.last_run = at;
    has_baseline = has_baseline || run.verdict != Verdict::inconclusive || run.rounds > 0;
    add_verdict(run, at, has_baseline, kind);
  }
  for (MachineStanding& kind : kinds)
    kind.is_current =
        day_number(runs.back().date) - day_number(runs[kind.last_run].date) <= kCurrentDays;
  return kinds;
}

}  // namespace bench
