#pragma once

#include <array>
#include <random>

#include "harness/runtimes/worker.hpp"

namespace bench {

// Cuts an iteration of two workers into turns of a few milliseconds, so that noise which lasts
// longer than that reaches both alike.
class ShortTurns {
 public:
  // For each worker, the layer that it stops before.
  using Stop = std::array<size_t, 2>;

  ShortTurns(const std::vector<LayerEstimate>& base, const std::vector<LayerEstimate>& head);

  // Whether every draw has some. A short network has none, nor have two without a common layer.
  bool has_stops() const;

  // The stops for one iteration, in order, and only before layers that both have. A layer that
  // begins a turn finds colder caches, which would hide a loss of locality if it were always the
  // same layer. So they are drawn anew each time.
  std::vector<Stop> draw(std::mt19937& random) const;

 private:
  // With the nanoseconds of the base that come before it.
  std::vector<std::pair<double, Stop>> stops_;
};

}  // namespace bench
