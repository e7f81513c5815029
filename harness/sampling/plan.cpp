#include "harness/sampling/plan.hpp"

#include <algorithm>
#include <cmath>

#include "baselines/judge/metric_changes.hpp"
#include "baselines/judge/sequential.hpp"
#include "baselines/model/statistics.hpp"
#include "harness/sampling/rehearsal.hpp"

namespace bench {
namespace {

// Whether a longer process has more of it in the head, beyond its limit or what is worth a word.
bool has_more_memory(const Footprints& sides, const Policy& policy) {
  const Metric& memory = *std::ranges::find(metrics(), kPeakMemoryMetric, &Metric::name);
  const double limit = std::min(chosen_limit(memory, policy).value_or(1), memory.default_limit);
  return sides[1].metric(memory.name) > (1 + limit) * sides[0].metric(memory.name);
}

// More starts tell more than longer ones do, unless a start is slow.
RoundLength length_of(const Goal& goal, size_t long_calls) {
  return {.scale = std::clamp(goal.start_seconds / 2, 0.5, 3.0), .long_calls = long_calls};
}

}  // namespace

PlainTimes plain_times_of(const Footprints& sides) {
  PlainTimes times{sides[0].times(), sides[1].times(),
                   std::max(sides[0].usage.contention(), sides[1].usage.contention())};
  const size_t count = std::min(times.base.size(), times.head.size());
  times.base.resize(count);
  times.head.resize(count);
  return times;
}

Goal goal_of(const Footprints& sides, const JudgeOptions& options) {
  const PlainTimes times = plain_times_of(sides);
  const double call_seconds = std::max(median(times.base), median(times.head)) / 1e9;
  const auto fitting = [&](double seconds, double most) {
    return static_cast<size_t>(std::min(seconds / std::max(call_seconds, 1e-9), most));
  };
  Goal goal{options.budget, options.fewest_rounds};
  goal.has_fixed_work = !sides[0].is_users_code && !sides[1].is_users_code;
  goal.start_seconds = sides[1].start_seconds * (1 - times.contention);
  if (!sides[0].capabilities.takes_turns || !sides[1].capabilities.takes_turns) return goal;
  // Quick calls get enough for a 99th percentile, and a model more than its brief rehearsal had.
  goal.long_calls = std::max({times.head.size(), fitting(0.3, 500),
                              sides[1].is_users_code ? 0 : fitting(4, kRehearsedCalls)});
  goal.needs_long_round =
      may_have_late_cost(times, options.policy.paired_limit()) ||
      (!sides[1].capabilities.is_timed_whole && has_more_memory(sides, options.policy));
  // A process's first calls are not like its later ones, as when a loader begins with a full queue.
  if (goal.needs_long_round || !sides[1].capabilities.is_timed_whole)
    goal.plain_calls = times.head.size();
  return goal;
}

NextRound first_round(const Goal& goal) { return {RoundKind::sharp, length_of(goal, 0)}; }

NextRound next_round(const Goal& goal, const GateState& state, const Look& look, Agreement plain) {
  // A budget never hides a slowdown.
  constexpr size_t kMostOvertimeRounds = 12;
  const Outcome& outcome = look.outcome;
  const bool is_spent = state.seconds >= goal.budget;
  if (state.overtime_rounds >= kMostOvertimeRounds) return {};
  const bool has_failed = outcome.verdict == Verdict::regression;
  const bool owes_long_round = goal.needs_long_round && !state.has_long_round && !has_failed;
  const bool looks_slower =
      outcome.verdict == Verdict::inconclusive && outcome.doubt == Doubt::slowdown;
  const bool goes_on = is_spent ? looks_slower && look.wants_more
                                : look.wants_more || state.rounds < goal.fewest_rounds;
  // The last of the fewest rounds is the long one, unless the case seems to fail without it.
  const bool is_last = state.rounds < kFewestPairedRounds &&
                       state.rounds + state.parallel_rounds >= kFewestPairedRounds;
  const bool is_long =
      look.wants_long_rounds || (owes_long_round && (!goes_on || (is_last && !looks_slower)));
  const bool is_ripe = !goes_on || state.rounds >= kFewestPairedRounds;
  if (plain != Agreement::agrees && is_ripe && !owes_long_round)
    return {RoundKind::plain, length_of(goal, goal.plain_calls)};
  if (!goes_on && !owes_long_round) return {};
  // A best time depends on the length of a round, which must be that of the baseline's.
  if (outcome.evidence.method == Method::stored) return {RoundKind::sharp};
  NextRound next{RoundKind::sharp, length_of(goal, is_long ? goal.long_calls : 0)};
  if (state.rounds >= kFewestPairedRounds) {
    next.length.needs_total = look.wants_total || !look.wants_rows || is_long;
    next.length.needs_rows = look.wants_rows || !look.wants_total;
  }
  return next;
}

}  // namespace bench
