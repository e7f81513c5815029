#pragma once

#include <optional>
#include <set>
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
  // For a layer: whether both sides have it, with the same operator and shapes. Only then does it
  // have a limit of its own.
  bool is_same_work = true;
  // Whether it is a named stretch of a program, which is its own operator.
  bool is_span = false;
};

// The total, then the operators, then the layers. Operators that exchanged work through fusing or
// splitting are one quantity.
std::vector<Quantity> quantities_of(const Samples& base, const Samples& head, Method method);

// What operators may be judged by, if some layers do other work on the two sides: the times of the
// rest. That leaves out calls inside layers too, of which it is not known whose they are.
std::optional<std::set<const Series*>> times_of_same_work(const std::vector<Quantity>& all,
                                                          const Samples& base, const Samples& head);

}  // namespace bench
