#pragma once

#include <string>

#include "ops/operators.hpp"

namespace bench {

// One layer with the shapes of its inputs, the data first.
struct SingleLayer {
  Operator op;
  std::vector<Shape> inputs;
};

// The drivers of benchdnn whose problems can be read. A pooling's algorithm counts as one: "pool"
// is the maximum.
const Names& problem_kinds();

// From a descriptor such as "mb1ic3ih224oc64oh112kh7sh2ph3". A kind and a colon may come first;
// else its entries show the kind, which for a deconvolution they cannot. `batch`, if positive,
// takes the place of its mb. Options may follow after a space; see with_options().
SingleLayer parse_problem(const std::string& descriptor, int64_t batch = 0);

// Without the name that may end it.
std::string unnamed_problem(const std::string& descriptor);

// The entries for a window that leads from one shape to another.
std::string window_entries(const Window& window, const Shape& from, const Shape& to);

}  // namespace bench
