#include "harness/sampling/round_shape.hpp"

#include <algorithm>

namespace bench {
namespace {

constexpr double kSecond = 1e9;

// How many iterations of the slower worker fit in a time.
struct Fitting {
  int64_t iteration_ns;

  size_t operator()(double seconds, double least, double most) const {
    return static_cast<size_t>(
        std::clamp(seconds * kSecond / static_cast<double>(iteration_ns + 1), least, most));
  }
};

// With the other rounds, 160 iterations meet a cost that strikes one in 50 at random in 49 gates of
// 50. Slower steps get what they can of a shorter time, and quick ones enough for a 99th
// percentile.
size_t long_round_iterations(const Fitting& fitting) {
  constexpr int64_t kLongestCoveredNs = 25'000'000;
  return fitting.iteration_ns <= kLongestCoveredNs ? fitting(0.3, 160, 500) : fitting(1, 0, 160);
}

}  // namespace

// Processes differ more than their iterations do, so most rounds are short.
RoundShape shape_of_round(const RoundStart& start, const RoundOptions& options) {
  const auto [quicker, slower] = std::ranges::minmax(start.first_ns);
  const Fitting fitting{slower};
  const bool is_alone = start.first_ns.size() == 1;
  const bool is_slow = slower > 1'000'000'000;
  RoundShape shape{.per_turn = fitting(options.turn_seconds, 1, 10)};
  if (options.iterations > 0) {
    shape.profiled = options.iterations;
  } else if (start.is_timed_whole) {
    shape.profiled = fitting(0.2, 1, 8);
  } else if (!is_slow || slower < 2 * quicker) {
    const double scale =
        is_alone ? 1 : std::clamp(static_cast<double>(options.earlier_rounds) / 4, 0.5, 2.0);
    shape.profiled =
        1 + (shape.per_turn * (fitting(0.5 * scale, is_slow ? 3 : 5,
                                       (start.runs_twice ? 11 : 15) * std::max(scale, 1.0)) -
                               1));
  }
  if (start.runs_twice) {
    constexpr size_t kToken = 2;
    const size_t usual = shape.profiled;
    shape.unprofiled = options.needs_total ? usual : std::min(usual, kToken);
    if (!options.needs_rows) shape.profiled = std::min(usual, kToken);
  }
  // A worker on its own pauses only so that the user can be answered.
  if (is_alone) shape.per_turn = fitting(0.5, 1, 10'000);
  size_t& timed = start.runs_twice ? shape.unprofiled : shape.profiled;
  if (!is_alone && options.is_long && !start.is_timed_whole) {
    shape.usual = start.runs_twice ? shape.profiled : 1;
    shape.per_later_turn = start.needs_stretches ? fitting(0.8, 8, 80) : shape.per_turn;
    timed = std::max({timed, long_round_iterations(fitting), options.fewest_iterations,
                      fitting(20, 0, static_cast<double>(start.requests))});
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
