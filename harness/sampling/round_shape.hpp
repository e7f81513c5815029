#pragma once

#include "harness/sampling/rounds.hpp"

namespace bench {

// What is known of a round's workers after their first iteration.
struct RoundStart {
  // By worker.
  std::vector<int64_t> first_ns{};
  // Whether the total needs iterations of its own, with the profiler off.
  bool runs_twice = false;
  bool is_timed_whole = false;
  // Whether work that goes on between iterations would get ahead in the other side's turns.
  bool needs_stretches = false;
  // See Capabilities.
  size_t requests = 1;
  size_t concurrency = 1;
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

RoundShape shape_of_round(const RoundStart& start, const RoundOptions& options);

}  // namespace bench
