#pragma once

#include "baselines/judge/quantities.hpp"
#include "baselines/judge/sequential.hpp"

namespace bench {

// docs/method.md explains the rules, and gives the measurements behind their constants.

// After this many rounds a best time is taken at its word.
inline constexpr size_t kConclusiveRounds = 48;

// What one quantity is held to.
struct RowThreshold {
  // The slowdown, as a fraction, that a pass must stay under.
  double limit = 0;
  // What a best time must exceed to fail on its own: never less than their default limit.
  double best_time_limit = 0;
  // The chance of a false alarm that each of its series may spend.
  double alpha = 0;
  // How much slower the machine was for the head, as a factor of at least 1.
  double machine_slowdown = 1;
  // How much faster it was, likewise.
  double machine_speedup = 1;
  // How far typical iterations lay above the best ones, as a factor of at least 1.
  double jitter = 1;
  bool is_total = false;
  // See Circumstances.
  bool may_lose_cores = false;
};

// The time per iteration by which `method` measures these parts, in nanoseconds.
double typical_time(const Parts& parts, Method method);

// A typical round's median as a multiple of its best time.
double jitter_of(const Parts& parts);

// Whether a row is unclear because only its best times are as good as the base's.
bool is_typically_slower(const Quantity& quantity, Method method, const RowThreshold& threshold);

// Gives a quantity that both sides have its times, ratio, interval and verdict.
Change compare_quantity(const Quantity& quantity, Method method, const RowThreshold& threshold);

}  // namespace bench
