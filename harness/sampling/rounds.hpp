#pragma once

#include <random>

#include "harness/runtimes/worker.hpp"

namespace bench {

struct RoundOptions {
  // The CPU that the workers' threads are bound from. With none they stay unbound.
  std::optional<int> first_cpu{};
  // 0 leaves it to the case's speed.
  size_t iterations = 0;
  // Whether a pair's round must be long enough to meet a cost that strikes one iteration in ten.
  bool is_long = true;
  // See StartWorker.
  bool afresh = false;
  // Told the part that is done, between turns.
  std::function<void(double fraction)> progress = [](double /*fraction*/) {};
};

struct WorkerRound {
  Result result;
  Capabilities capabilities;
  ReferenceBuild build;
};

// Starts a fresh worker of each kind, lets them take turns in random order, and ends them. All that
// bench measures goes through this loop. A round in which bench was stopped is taken again.
std::vector<WorkerRound> take_round(const std::vector<StartWorker>& kinds,
                                    const RoundOptions& options, std::mt19937& random);

// The time that those spoilt rounds took, pauses included, which no budget counts.
double seconds_lost_to_pauses();

}  // namespace bench
