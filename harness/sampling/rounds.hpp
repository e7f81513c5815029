#pragma once

#include <random>

#include "harness/sampling/host.hpp"
#include "harness/sampling/pairing.hpp"
#include "harness/sampling/round_shape.hpp"

namespace bench {

struct RoundPlan {
  RoundLength length{};
  Pairing pairing{};
  // The CPU that the workers' threads are bound from. With none they stay unbound.
  std::optional<int> first_cpu{};
  // See Turn and Start.
  std::optional<int64_t> first_request{};
  bool may_fork = true;
  bool is_brief = false;
  // Sides that run apart cannot show each other's speed in time, so they go by this.
  RoundStart rehearsed{{1, 1}};
  // Told the part that is done, between turns.
  std::function<void(double fraction)> progress = [](double /*fraction*/) {};
  RunTogether run_together = bench::run_together;
};

struct WorkerRound {
  Result result;
  Capabilities capabilities;
  ReferenceBuild build;
  // The plan's, or a plainer one where the workers contradicted that.
  Pairing pairing;
};

// Starts a fresh worker of each kind, lets them take turns in random order, and ends them. All that
// bench measures for a verdict goes through this loop, apart from pairs of benchmarks. A round that
// contradicts its pairing is taken again, and so is one in which bench was stopped. A worker's
// failure is thrown.
std::vector<WorkerRound> take_round(const std::vector<StartWorker>& kinds, RoundPlan plan,
                                    std::mt19937& random);

}  // namespace bench
