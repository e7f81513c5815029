#pragma once

#include <variant>

#include "ops/definitions/gathers.hpp"
#include "ops/definitions/movement.hpp"
#include "ops/definitions/normalisation.hpp"
#include "ops/definitions/products.hpp"
#include "ops/definitions/recurrent.hpp"
#include "ops/definitions/reductions.hpp"
#include "ops/definitions/resize.hpp"
#include "ops/definitions/stated.hpp"
#include "ops/definitions/training.hpp"

namespace bench {

// The table of operators. ops/definitions/definition.hpp says what each must have.
using Operator =
    std::variant<Convolution, Deconvolution, FullyConnected, MatMul, Dot, Recurrent, Pooling,
                 Resize, Activation, Binary, Where, Cast, Quantize, DynamicQuantize, BatchNorm,
                 LayerNorm, RmsNorm, GroupNorm, LocalResponseNorm, Softmax, Reduce, ArgReduce, TopK,
                 CumulativeSum, Concat, Reshape, Select, Gather, Scatter, Copy, CastStorage,
                 SgdUpdate, StatedPrimitive, Gradient<Convolution>, Gradient<FullyConnected>,
                 Gradient<BatchNorm>, Gradient<Activation>, Gradient<Pooling>, Gradient<Binary>,
                 Gradient<Dot>, Gradient<Softmax>, Gradient<Concat>>;

std::string operator_name(const Operator& op);

// The names that rows can have, apart from those of backward steps.
Names operator_names();

// The epilogue of a Convolution or FullyConnected; null for any other operator.
const Epilogue* epilogue_of(const Operator& op);
Epilogue* epilogue_of(Operator& op);

// Dense outputs. Throws when the inputs do not suit.
Types infer_outputs(const Operator& op, const Types& inputs);

// Sets the outputs' storage types by MXNet's rules.
Dispatch infer_storage(const Operator& op, const Types& inputs, Types& outputs);
std::string dispatch_name(Dispatch dispatch);

int64_t flop_count(const Operator& op, const Types& inputs);

// The operator as training runs it. It may take fewer inputs and give more outputs.
Operator training_form(const Operator& op, const Shape& data);

struct GradientRecipe {
  // None if each input's gradient is that of the output itself.
  std::optional<Operator> op{};
  std::vector<GradientInput> inputs{};
};

// For an operator in its training form. None if it has no gradient here.
std::optional<GradientRecipe> gradient_of(const Operator& op, const Types& inputs,
                                          const std::vector<bool>& wanted);

}  // namespace bench
