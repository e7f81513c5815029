#pragma once

#include <memory>
#include <optional>

#include "networks/graph.hpp"
#include "ops/kernel.hpp"

namespace bench {

// All that a plan is made from.
struct Prepared {
  Graph graph;
  std::unique_ptr<Backend> backend;
  Precision precision = Precision::f32;
  std::optional<size_t> lookahead{};
};

}  // namespace bench
