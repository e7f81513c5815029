#pragma once

#include <map>

#include "baselines/model/result.hpp"

namespace bench {

// The best that this machine does. Per nanosecond, so the numbers are also GFLOP/s and GB/s.
struct Roofline {
  // In f32.
  double flops = 0;
  // Bytes read, by the size of the data that is read again and again; so each cache has its own.
  std::map<int64_t, double> bandwidth{};
};

// Takes some tens of milliseconds, once for each number of threads.
const Roofline& measure_roofline(int threads);

// What it costs to touch a fresh page, and to give it back.
int64_t measure_page_fault_ns();

// Gives each row its two roofs. Weights come from wherever all of them fit, and activations from
// wherever the row's own do.
void apply_roofline(const Roofline& roofline, CaseInfo& info);

}  // namespace bench
