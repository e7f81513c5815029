#pragma once

#include "harness/runtimes/worker.hpp"

namespace bench {

// How long a round is to be.
struct RoundLength {
  // 0 leaves it to the case's speed.
  size_t iterations = 0;
  // 1 is up to half a second, or 15 iterations.
  double scale = 1;
  // How long a pair's turn is at least. A short network would mostly show the cost of waking up.
  double turn_seconds = 0.002;
  // What the verdict still waits for.
  bool needs_rows = true;
  bool needs_total = true;
  // The fewest that the total is timed in, for a long round; else 0.
  size_t long_calls = 0;
};

// What is known of a round's workers before their turns.
struct RoundStart {
  // By worker: the nanoseconds of an iteration.
  std::vector<int64_t> first_ns{};
  // Whether the total needs iterations of its own, with the profiler off.
  bool runs_twice = false;
  bool is_timed_whole = false;
  // Whether work that goes on between iterations would get ahead in the other side's turns.
  bool needs_stretches = false;
  size_t concurrency = 1;

  void add(const Capabilities& can, int64_t ns);
};

// In iterations, the first among them. The profiled ones come first.
struct RoundShape {
  size_t profiled = 1;
  size_t unprofiled = 0;
  size_t per_turn = 1;
  // After so many, the turns have another length.
  size_t usual = SIZE_MAX;
  size_t per_later_turn = 1;
};

RoundShape shape_of_round(const RoundStart& start, const RoundLength& length);

}  // namespace bench
