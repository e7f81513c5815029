#pragma once

#include <variant>

#include "ops/definitions/products.hpp"
#include "ops/definitions/windows.hpp"

namespace bench {

// In oneDNN's words, as "bf16" and "aBx16b".
struct StatedTensor {
  std::string type = "f32";
  std::string tag = "any";
};

struct PostOp {
  enum class Kind : uint8_t { sum, eltwise, binary };

  Kind kind = Kind::eltwise;
  // "relu" or "add".
  std::string algorithm{};
  // For a sum, `alpha` is its scale.
  float alpha = 0;
  float beta = 0;
  // Of a binary one: its second operand, and the axes along which that varies, a bit each.
  StatedTensor operand{};
  uint64_t mask = 0;
};

// One of oneDNN's primitives, with just the types, layouts and post-ops that a benchdnn problem
// states. Its inputs are the data, any weights, any bias, the operand of each binary post-op, and
// last what a sum adds. Only the oneDNN backend runs it.
struct StatedPrimitive {
  std::variant<MatMul, Deconvolution, Pooling> op{};
  StatedTensor source{};
  StatedTensor weights{};
  StatedTensor destination{};
  // Empty for no bias.
  std::string bias_type{};
  std::vector<PostOp> post_ops{};
  // All the inputs' shapes, so that a backend can tell whether it has a kernel before it plans.
  std::vector<Shape> shapes{};
  // The options that state all this, as benchdnn takes them.
  std::string options{};

  std::string name() const;
  static Names names() { return {}; }
  Types outputs(const Types& inputs) const;
  int64_t flops(const Types& inputs) const;
  static constexpr DenseOnly storage{};
  static constexpr NoGradient gradient{};
  [[noreturn]] static void reference(const ReferenceCall& call);

  // The data and any weights.
  size_t own_inputs() const { return std::holds_alternative<Pooling>(op) ? 1 : 2; }
  bool has_sum() const;
};

}  // namespace bench
