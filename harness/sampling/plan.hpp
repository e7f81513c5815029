#pragma once

#include "baselines/judge/judge.hpp"
#include "baselines/judge/plain_check.hpp"
#include "harness/cases/judge_options.hpp"
#include "harness/sampling/rounds.hpp"

namespace bench {

// What the options and the rehearsals ask of a gate's rounds. It is fixed before the first.
struct Goal {
  double budget = 0;
  size_t fewest_rounds = 0;
  // The length of a long round, and whether the rehearsals showed a cost that needs one.
  size_t long_calls = 0;
  bool needs_long_round = false;
  // Of a plain round; 0 for the usual length.
  size_t plain_calls = 0;
  // Whether every call does the same work, as a model's does.
  bool has_fixed_work = false;
  // On a quiet machine. A slow start is worth a longer round.
  double start_seconds = 0;
};

Goal goal_of(const Footprints& sides, const JudgeOptions& options);
PlainTimes plain_times_of(const Footprints& sides);

// How far a gate has come.
struct GateState {
  double seconds = 0;
  // Under the present pairing.
  size_t rounds = 0;
  size_t parallel_rounds = 1;
  bool has_long_round = false;
  // Those of any kind that began after the budget was spent.
  size_t overtime_rounds = 0;
};

enum class RoundKind : uint8_t { none, sharp, plain };

struct NextRound {
  RoundKind kind = RoundKind::none;
  RoundLength length{};
};

// The one planner. Both are pure functions.
NextRound first_round(const Goal& goal);
NextRound next_round(const Goal& goal, const GateState& state, const Look& look, Agreement plain);

}  // namespace bench
