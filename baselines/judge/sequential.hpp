#pragma once

#include <span>

#include "baselines/model/comparison.hpp"

namespace bench {

// The one test of paired rounds: a t test that spends its level over the looks, so that it holds
// whenever the rounds stop. A series has one logarithm of head over base for each round, and each
// round has starts of its own. docs/method.md gives the assumptions.

inline constexpr size_t kFewestPairedRounds = 4;

// That a job fails unchanged code. RowThresholds divides it among all the series.
inline constexpr double kFalseAlarmRisk = 0.001;
// That a series at its limit is cleared. A pass needs every series cleared, so it is not divided.
inline constexpr double kFalsePassRisk = 0.05;

struct Estimate {
  double mean = 0;
  double standard_error = 0;
  size_t rounds = 0;

  // With this risk, the true mean lies further than the margin above `mean` at some look.
  double margin(double risk) const;
};

Estimate estimate_of(std::span<const double> series);

// The ratio, its interval and the verdict, without times. `limit` is a fraction, and `alpha` is the
// series' part of the risk of a false alarm.
Change test_series(std::span<const double> series, double limit, double alpha);

}  // namespace bench
