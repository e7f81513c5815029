#pragma once

#include <random>

#include "harness/runtimes/worker.hpp"
#include "harness/system/second_thread.hpp"

namespace bench {

// How the two workers of a round take turns, the sharpest way first.
enum class Turns : uint8_t {
  // Both run at once on one core, and the kernel alternates them. Each is timed by its own time.
  // Turns that serve the rows are taken as with own_time.
  shared_core,
  // One after the other, by their own time. For work that waits, perhaps for something that the two
  // would compete for.
  own_time,
  // One after the other, by the wall clock, while the other is stopped.
  wall_clock,
};

// What the rounds of a pair have shown that it can do. A round that shows less is taken again.
struct Pairing {
  Turns turns = Turns::wall_clock;
  bool starts_together = false;
  // See Habits.
  bool has_helpers = false;
  // Whether a round has ended well.
  bool has_worked = false;
};

// Runs both at once, and returns when both have ended.
using RunTogether =
    std::function<void(const std::function<void()>& first, const std::function<void()>& second)>;

struct RoundOptions {
  // The CPU that the workers' threads are bound from. With none they stay unbound.
  std::optional<int> first_cpu{};
  // 0 leaves it to the case's speed.
  size_t iterations = 0;
  // How long a pair's turn is at least. A short network would mostly show the cost of waking up.
  double turn_seconds = 0.002;
  // Whether a pair goes on for some seconds, to meet costs that are rare or that build up.
  bool is_long = false;
  // How many the pair has had. The first are brief, since most gates need no more.
  size_t earlier_rounds = 0;
  // What the verdict still waits for.
  bool needs_rows = true;
  bool needs_total = true;
  // Of a long round.
  size_t fewest_iterations = 0;
  // See Turn.
  std::optional<int64_t> first_request{};
  // Without it, workers start one by one and take turns by the wall clock.
  Pairing* pairing = nullptr;
  // See StartWorker.
  bool afresh = false;
  // Told the part that is done, between turns.
  std::function<void(double fraction)> progress = [](double /*fraction*/) {};
  RunTogether run_together = bench::run_together;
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
