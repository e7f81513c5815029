#include "harness/sampling/round_shape.hpp"

#include <algorithm>

#include "baselines/judge/paired.hpp"

namespace bench {

void RoundStart::add(const Capabilities& can, int64_t ns) {
  first_ns.push_back(ns);
  runs_twice |= can.profiling_costs_time;
  is_timed_whole |= can.is_timed_whole;
  concurrency = can.concurrency;
}

// Processes differ more than their iterations do, so most rounds are short.
RoundShape shape_of_round(const RoundStart& start, const RoundLength& length) {
  const auto [quicker, slower] = std::ranges::minmax(start.first_ns);
  // How many iterations of the slower worker fit in a time.
  const auto fitting = [ns = static_cast<double>(slower + 1)](double seconds, double least,
                                                              double most) {
    return static_cast<size_t>(std::clamp(seconds * 1e9 / ns, least, most));
  };
  const bool is_slow = slower > 1'000'000'000;
  RoundShape shape{.per_turn = fitting(length.turn_seconds, 1, 10)};
  if (length.iterations > 0) {
    shape.profiled = length.iterations;
  } else if (start.is_timed_whole) {
    shape.profiled = fitting(0.2, 1, 8);
  } else if (!is_slow || slower < 2 * quicker) {
    const double most = (start.runs_twice ? 11 : 15) * std::max(length.scale, 1.0);
    shape.profiled =
        1 + (shape.per_turn * (fitting(0.5 * length.scale, is_slow ? 3 : 5, most) - 1));
  }
  if (start.runs_twice) {
    const size_t token = std::min(shape.profiled, kTokenIterations);
    shape.unprofiled = length.needs_total ? shape.profiled : token;
    if (!length.needs_rows) shape.profiled = token;
  }
  // A worker on its own pauses only so that the user can be answered.
  if (start.first_ns.size() == 1) shape.per_turn = fitting(0.5, 1, 10'000);
  size_t& timed = start.runs_twice ? shape.unprofiled : shape.profiled;
  if (length.long_calls > 0) {
    shape.usual = start.runs_twice ? shape.profiled : 1;
    shape.per_later_turn = start.needs_stretches ? fitting(0.8, 8, 80) : shape.per_turn;
    timed = std::max(timed, length.long_calls);
  }
  if (start.concurrency > 1) {
    // At the two ends of a turn, fewer are in flight.
    shape.usual = shape.profiled;
    shape.per_later_turn = start.concurrency * fitting(0.1, 4, 16);
    timed = std::max<size_t>((timed + shape.per_later_turn - 1) / shape.per_later_turn, 2) *
            shape.per_later_turn;
  }
  return shape;
}

}  // namespace bench
