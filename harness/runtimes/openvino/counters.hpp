#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "baselines/model/result.hpp"

// OpenVINO tells only the mean of each node's runs, in whole microseconds. These turn that into
// spans.
namespace bench::openvino {

// One node's runs.
class RunningSum {
 public:
  // Takes the mean of the first `runs`, and returns the microseconds since the last call. That is
  // uncertain by up to `runs`, and what one call misses, later ones make up.
  int64_t advance(int64_t runs, int64_t mean_us);

 private:
  int64_t runs_ = 0;
  int64_t sum_us_ = 0;
  int64_t least_mean_us_ = INT64_MAX;
};

// Lays the spans end to end within their iteration. Each of the waits, given by its start and its
// end, is first taken out of the iteration, and of the span that it most likely fell into.
void lay_out(Iteration& iteration, const std::vector<std::pair<int64_t, int64_t>>& waits);

}  // namespace bench::openvino
