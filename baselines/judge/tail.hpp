#pragma once

#include "baselines/judge/evidence.hpp"

namespace bench {

// How many times it takes to state a quantile: with fewer, it is more than 1% likely that none of
// them lies beyond it. For the 99th percentile that is 459, as in MLPerf's LoadGen.
size_t fewest_times_for(double fraction);

// Those of the 50th, 90th and 99th that both sides have times enough for.
std::vector<Percentile> percentiles_of(const Samples& base, const Samples& head);

// Tests a quantile of the total, which each long round gives once. With too few times it is
// unclear.
Change compare_quantile(const Samples& base, const Samples& head, double fraction,
                        const RowThreshold& threshold);

}  // namespace bench
