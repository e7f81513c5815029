#pragma once

#include "baselines/judge/evidence.hpp"

namespace bench {

// One row's nanoseconds in the iterations of one round. The two have the same length.
struct PairedRound {
  std::vector<double> base{};
  std::vector<double> head{};
};

// Gives a row its ratio, interval and verdict. `base_ns` is the time to report for the base.
Change compare_paired(const std::vector<PairedRound>& rounds, double base_ns,
                      const RowThreshold& threshold);

}  // namespace bench
