#pragma once

#include "harness/sampling/benchmarks/suite_sampler.hpp"

namespace bench {

struct SuiteOutcome {
  Outcome outcome{};
  std::vector<PairedBenchmark> benchmarks{};
};

// What decide_paired is for other cases. Each benchmark is a total of its own, and gets further
// rounds only while they could change what is said of it.
SuiteOutcome decide_benchmarks(const std::array<StartWorker, 2>& sides,
                               const Footprints& footprints, const PairingLimits& limits,
                               JudgeOptions options, const Host& host, double start);

}  // namespace bench
