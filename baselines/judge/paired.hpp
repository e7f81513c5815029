#pragma once

#include "baselines/judge/evidence.hpp"

namespace bench {

// One row's nanoseconds in the iterations of one round. The two have the same length.
struct PairedRound {
  std::vector<double> base{};
  std::vector<double> head{};
};

// A round that serves only the total has so few iterations for the rows, and the other way round.
// They count in no series.
inline constexpr size_t kTokenIterations = 2;

double log_ratio(double head, double base);

// A short round may not show a cost that is rare or late, and must not thin it out.
inline bool is_long_round(size_t iterations, size_t longest) { return 2 * iterations > longest; }

// Tests a series of a row or a metric. `base_ns` is the time to report for the base.
Change test_row(std::span<const double> series, double base_ns, const RowThreshold& threshold);

// Judges the usual iteration, and all the time spent where that looks slower.
Change compare_paired(std::vector<PairedRound> rounds, double base_ns,
                      const RowThreshold& threshold);

}  // namespace bench
