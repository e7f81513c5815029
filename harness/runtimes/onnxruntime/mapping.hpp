#pragma once

#include "harness/runtimes/onnxruntime/outline.hpp"

namespace bench::ort {

// What a node of the optimised graph is, in the terms of the model's own.
struct Origin {
  // That of the node that it is most like, or for a conversion one that is made from its
  // neighbour's.
  std::string name{};
  // The model's nodes whose work it does, in their order. Empty for a conversion.
  std::vector<std::string> members{};
  bool is_conversion = false;
  // The members' operators.
  std::vector<std::string> operations{};
  int64_t denormal_weights = 0;
};

// One for each of the optimised nodes. Releases fuse and rename differently, and their rows can
// be compared only through the nodes of the model that they share.
std::vector<Origin> trace_origins(const Outline& model, const Outline& optimised);

}  // namespace bench::ort
