#pragma once

#include <optional>

#include "ops/onednn/layouts.hpp"
#include "ops/onednn/primitive_kernel.hpp"

namespace bench::onednn {

inline constexpr auto kInference = dnnl::prop_kind::forward_inference;
inline constexpr auto kTraining = dnnl::prop_kind::forward_training;

// Scratch memory comes from the plan.
Attributes default_attributes();

// A kernel being selected.
struct Request {
  const Context& context;
  const Problem& problem;
  Precision precision;
  // Whether products of 8-bit integers are summed in 16 bits, as they are without VNNI.
  bool saturates;

  const Shape& out() const { return problem.outputs[0].shape; }
  Desc given(size_t input = 0) const { return desc_of(problem.inputs[input]); }

  // As given, but as f32 in the place of integers.
  Desc unquantised(size_t input = 0) const;

  template <typename Primitive, typename... Arguments>
  auto describe_with(const Attributes& attributes, const Arguments&... arguments) const {
    return construct<Primitive>(context.engine, attributes, std::tuple_cat(spread(arguments)...),
                                std::tuple());
  }

  template <typename Primitive, typename... Arguments>
  auto describe(const Arguments&... arguments) const {
    return describe_with<Primitive>(default_attributes(), arguments...);
  }

  template <typename Primitive, typename Forward, typename... Arguments>
  auto describe_backward(const Forward& forward, const Arguments&... arguments) const {
    return construct<Primitive>(context.engine, default_attributes(),
                                std::tuple_cat(spread(arguments)...), std::tie(forward));
  }
};

// A window as oneDNN takes it: 0 is dense, and the padding covers every window.
struct Sliding {
  Sliding(const Window& window, const Shape& from, const Shape& to);

  Dims stride;
  Dims size;
  Dims dilation;
  Dims before;
  Dims after;
};

// Weights as oneDNN takes them, with a leading axis for groups.
Shape grouped(Shape weights, int64_t groups);

struct Eltwise {
  dnnl::algorithm function;
  float alpha = 0;
  float beta = 0;
};

// One after another they make the activation.
std::vector<Eltwise> eltwise_steps(const Activation& op);

PoolingForward::primitive_desc describe_pooling(const Request& request, const Pooling& op,
                                                const Desc& from, const Shape& to);
dnnl::algorithm algorithm_of(const Pooling& op);
const std::map<Binary::Function, dnnl::algorithm>& binary_algorithms();

// Converts a tensor to another of oneDNN's layouts, or to or from the row-major one.
Recipe reorder_recipe(const Context& context, const Operand& from, const Layout& to);

// Each throws dnnl::error, or gives none, where oneDNN has no primitive for the problem.
using MaybeRecipe = std::optional<Recipe>;
MaybeRecipe recipe(const Request& request, const Convolution& op);
MaybeRecipe recipe(const Request& request, const Deconvolution& op);
MaybeRecipe recipe(const Request& request, const FullyConnected& op);
MaybeRecipe recipe(const Request& request, const Recurrent& op);
MaybeRecipe recipe(const Request& request, const Resize& op);
MaybeRecipe recipe(const Request& request, const Quantize& op);
MaybeRecipe recipe(const Request& request, const GroupNorm& op);
MaybeRecipe recipe(const Request& request, const BatchNorm& op);
MaybeRecipe recipe(const Request& request, const Activation& op);
MaybeRecipe recipe(const Request& request, const Pooling& op);
MaybeRecipe recipe(const Request& request, const Reduce& op);
MaybeRecipe recipe(const Request& request, const Binary& op);
MaybeRecipe recipe(const Request& request, const MatMul& op);
MaybeRecipe recipe(const Request& request, const Softmax& op);
MaybeRecipe recipe(const Request& request, const LayerNorm& op);
MaybeRecipe recipe(const Request& request, const LocalResponseNorm& op);
MaybeRecipe recipe(const Request& request, const Concat& op);
MaybeRecipe recipe(const Request& request, const StatedPrimitive& op);
MaybeRecipe recipe(const Request& request, const Gradient<Convolution>& back);
MaybeRecipe recipe(const Request& request, const Gradient<FullyConnected>& back);
MaybeRecipe recipe(const Request& request, const Gradient<BatchNorm>& back);
MaybeRecipe recipe(const Request& request, const Gradient<Activation>& back);
MaybeRecipe recipe(const Request& request, const Gradient<Pooling>& back);

}  // namespace bench::onednn
