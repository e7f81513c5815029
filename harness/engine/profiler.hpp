#pragma once

#include <span>
#include <vector>

#include "baselines/model/result.hpp"
#include "harness/engine/executor.hpp"
#include "harness/system/own_clock.hpp"

namespace bench {

// Runs one iteration and reads the clock once before it and once after each step, so no time falls
// between rows. `stamps` has room for step_count() + 1. Allocates nothing.
//
// `delays`, if not empty, has a fraction for each step by which the step is really made slower.
void profile_iteration(Executor& executor, std::span<int64_t> stamps,
                       std::span<const double> delays = {});

// The same for the steps from `first` up to but not including `end`. The stamps go on from
// stamps[first], as if no time had passed since the step before. Without `clock` they are of the
// wall clock.
void profile_steps(Executor& executor, size_t first, size_t end, std::span<int64_t> stamps,
                   std::span<const double> delays, OwnClock* clock = nullptr);

Iteration iteration_from_stamps(std::span<const int64_t> stamps);

}  // namespace bench
