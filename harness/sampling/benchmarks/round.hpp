#pragma once

#include "harness/sampling/host.hpp"
#include "harness/sampling/pairing.hpp"

namespace bench {

// One benchmark's place in a round.
struct BenchmarkTurn {
  std::string name{};
  bool shares_core = false;
};

// What one side's process gave.
struct BenchmarkRuns {
  Case result{};
  std::vector<BenchmarkRun> runs{};

  // Null if it did not come to that benchmark.
  const BenchmarkRun* find(const std::string& name) const;
};

// The base's and the head's.
using BenchmarkRound = std::array<BenchmarkRuns, 2>;

// Starts each side of a suite once, and lets the two run each benchmark in turn before the next:
// together on one core, or else in random order. A worker's failure is thrown.
BenchmarkRound take_benchmark_round(const std::array<StartWorker, 2>& sides,
                                    const BenchmarkOrder& order,
                                    const std::vector<BenchmarkTurn>& turns, const Pairing& pairing,
                                    const Host& host, int cpu, unsigned seed);

}  // namespace bench
