#pragma once

#include <string>
#include <vector>

#include "baselines/judge/matching.hpp"
#include "baselines/model/comparison.hpp"

namespace bench {

// A quantity that gets a verdict. It points into the two sides.
struct Quantity {
  Level level = Level::total;
  std::string name{};
  std::string base_name{};
  std::string op{};
  // Empty on the side that lacks it.
  Parts base{};
  Parts head{};
  // For an operator, its layers on each side.
  Match match{};
};

// The total, then the operators, then the layers. Operators that exchanged work through fusing or
// splitting are one quantity.
std::vector<Quantity> quantities_of(const Samples& base, const Samples& head, Method method);

}  // namespace bench
