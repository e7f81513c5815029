#pragma once

#include <map>
#include <set>
#include <string_view>

#include "base/files.hpp"
#include "ops/tensor.hpp"

namespace bench::models {

struct OutlineNode {
  // May be empty.
  std::string name{};
  std::string op{};
  std::vector<std::string> inputs{};
  std::vector<std::string> outputs{};
  // Of a convolution that ONNX Runtime fused one into.
  std::string activation{};
  // Those that are numbers, short texts or short lists of integers.
  std::map<std::string, std::string> attributes{};
};

// An ONNX model without its weights.
struct Outline {
  // The nodes of a subgraph come before the node that holds it.
  std::vector<OutlineNode> nodes{};
  // The shapes of initializers, by name.
  std::map<std::string, Shape> constants{};
  // Of those that have any, and are floats inside the model's file: how many are denormal.
  std::map<std::string, int64_t> denormals{};
  // Those that have no initializer, each with the symbol of every axis, or "".
  std::vector<std::pair<std::string, std::vector<std::string>>> inputs{};
  // The initializers that a caller may replace, so that a runtime cannot prepare them.
  std::set<std::string> overridable{};
  // The inputs of which even the rank is unknown.
  std::set<std::string> shapeless_inputs{};
  bool has_half_weights = false;
  // Relative to the model's folder.
  std::set<std::string> weight_files{};
};

// Throws if the bytes are no ONNX model.
Outline outline_of(std::string_view model);

// Empty for a file that is no ONNX model, which may still be in a runtime's own format.
Outline outline_in(const Path& path);

// An ONNX model or OpenVINO's IR, and then its weights. Empty for any other format.
std::vector<Path> files_of(const Path& model);

// As for the engine, a node without a name takes that of its output.
std::string name_of_node(const OutlineNode& node);

// The tensors that do not depend on the model's inputs.
std::set<std::string> constant_tensors(const Outline& outline);

}  // namespace bench::models
