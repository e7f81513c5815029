// The forward operators without filters. They work in the layout and the type that arrive.

#include <algorithm>

#include "ops/interpolation.hpp"
#include "ops/onednn/recipes.hpp"

namespace bench::onednn {

using Algorithm = dnnl::algorithm;
using Flags = dnnl::normalization_flags;

Attributes default_attributes() {
  Attributes attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  return attributes;
}

Desc Request::unquantised(size_t input) const {
  const Desc desc = given(input);
  if (!is_integer(type_of(desc))) return desc;
  const Shape& shape = problem.shape(input);
  return problem.inputs[input].layout.name.starts_with("plain")
             ? plain_desc(shape)
             : channels_last_desc(shape, Type::f32);
}

Sliding::Sliding(const Window& window, const Shape& from, const Shape& to)
    : stride(window.stride), size(window.size), before(window.pad_before) {
  for (size_t axis = 0; axis < size.size(); ++axis) {
    dilation.push_back(window.dilation[axis] - 1);
    const int64_t reach =
        ((to[axis + 2] - 1) * stride[axis]) + window.span(axis) - before[axis] - from[axis + 2];
    after.push_back(window.round_up ? std::max<int64_t>(reach, 0) : window.pad_after[axis]);
  }
}

std::vector<Eltwise> eltwise_steps(const Activation& op) {
  using enum Activation::Function;
  switch (op.function) {
    case relu: return {{Algorithm::eltwise_relu, op.alpha}};
    case clip: return {{Algorithm::eltwise_clip, op.alpha, op.beta}};
    case linear: return {{Algorithm::eltwise_linear, op.alpha, op.beta}};
    case hard_sigmoid:
      return {{Algorithm::eltwise_linear, op.alpha, op.beta}, {Algorithm::eltwise_clip, 0, 1}};
    case elu: return {{Algorithm::eltwise_elu, op.alpha}};
    case hard_swish: return {{Algorithm::eltwise_hardswish, kHardSwishAlpha, kHardSwishBeta}};
    case swish: return {{Algorithm::eltwise_swish, 1}};
    case sigmoid: return {{Algorithm::eltwise_logistic}};
    case tanh: return {{Algorithm::eltwise_tanh}};
    case gelu: return {{Algorithm::eltwise_gelu_erf}};
    case gelu_tanh: return {{Algorithm::eltwise_gelu_tanh}};
    case softplus: return {{Algorithm::eltwise_soft_relu, kSoftplusAlpha}};

    case sqrt: return {{Algorithm::eltwise_sqrt}};
    case exp: return {{Algorithm::eltwise_exp}};
    case log: return {{Algorithm::eltwise_log}};
    case abs: return {{Algorithm::eltwise_abs}};
    case round: return {{Algorithm::eltwise_round}};
    case erf:
    case reciprocal:
    case sin:
    case cos:
    case atan:
    case floor:
    case ceil:
    case sign: break;
  }
  return {};
}

MaybeRecipe recipe(const Request& request, const Activation& op) {
  const std::vector<Eltwise> steps = eltwise_steps(op);
  if (steps.size() != 1) return std::nullopt;
  const bool is_relu = op.function == Activation::Function::relu && op.alpha == 0 &&
                       steps_of(request.problem.inputs[0].layout).zero_point == 0;
  const auto primitive = request.describe<dnnl::eltwise_forward>(
      kInference, steps[0].function, Both{is_relu ? request.given() : request.unquantised()},
      steps[0].alpha, steps[0].beta);
  return recipe_for(request.problem, {{primitive, {{DNNL_ARG_SRC, 0}}}}, 0);
}

namespace {

// oneDNN 2.6 normalises a sequence in a plain loop, unless it is seen as an image of one row.
Desc sequence_as_image(const Desc& data) {
  const Shape shape = dims_of(data);
  return shape.size() == 3 ? data.reshape({shape[0], shape[1], 1, shape[2]}) : data;
}

// Its neighbours must see their own axes.
Recipe normalisation_recipe(const Request& request, const Pass& pass) {
  Recipe recipe = recipe_for(request.problem, {pass}, 0);
  if (request.out().size() == 3)
    recipe.traits.inputs[0] = recipe.traits.outputs[0] = layout_of(request.unquantised());
  return recipe;
}

}  // namespace

MaybeRecipe recipe(const Request& request, const BatchNorm& op) {
  Flags flags = Flags::use_scale | Flags::use_shift;
  if (!op.batch_statistics) flags |= Flags::use_global_stats;
  if (op.then_relu) flags |= Flags::fuse_norm_relu;
  Pass pass{request.describe<dnnl::batch_normalization_forward>(
                op.batch_statistics ? kTraining : kInference,
                Both{op.batch_statistics ? request.unquantised()
                                         : sequence_as_image(request.unquantised())},
                op.epsilon, flags),
            {{DNNL_ARG_SRC, 0}, {DNNL_ARG_SCALE, 1}, {DNNL_ARG_SHIFT, 2}}};
  if (op.batch_statistics) {
    pass.outputs.insert({{DNNL_ARG_MEAN, 1}, {DNNL_ARG_VARIANCE, 2}});
  } else {
    pass.inputs.insert({{DNNL_ARG_MEAN, 3}, {DNNL_ARG_VARIANCE, 4}});
  }
  return normalisation_recipe(request, pass);
}

// Over one sample's single channels it is a BatchNorm that works out its own statistics.
MaybeRecipe recipe(const Request& request, const GroupNorm& op) {
  if (op.size != 1 || request.out()[0] != 1 || request.problem.inputs[0].layout.is_plain())
    return std::nullopt;
  const auto primitive = request.describe<dnnl::batch_normalization_forward>(
      kInference, Both{sequence_as_image(request.unquantised())}, op.epsilon,
      Flags::use_scale | Flags::use_shift);
  return normalisation_recipe(
      request, {primitive, {{DNNL_ARG_SRC, 0}, {DNNL_ARG_SCALE, 1}, {DNNL_ARG_SHIFT, 2}}});
}

// oneDNN has half-pixel coordinates alone. Only at whole factors is there no doubt about which
// neighbour is the nearest.
MaybeRecipe recipe(const Request& request, const Resize& op) {
  const Shape& from = request.problem.shape(0);
  const Shape& to = request.out();
  if (from.size() < 3 || from[0] != to[0] || from[1] != to[1]) return std::nullopt;
  const bool is_nearest =
      std::ranges::equal(from, to, [](int64_t a, int64_t b) { return b % a == 0; }) &&
      nearly_same(op, resizing({}, from, to));
  if (!is_nearest && !nearly_same(op, resizing({Interpolation::Method::linear}, from, to)))
    return std::nullopt;
  const Desc data = request.unquantised();
  const auto primitive = request.describe<dnnl::resampling_forward>(
      kInference, is_nearest ? Algorithm::resampling_nearest : Algorithm::resampling_linear, data,
      desc_like(data, to));
  return recipe_for(request.problem, {{primitive, {{DNNL_ARG_SRC, 0}}}});
}

dnnl::algorithm algorithm_of(const Pooling& op) {
  if (op.function == Pooling::Function::max) return Algorithm::pooling_max;
  return op.function == Pooling::Function::average ? Algorithm::pooling_avg_exclude_padding
                                                   : Algorithm::pooling_avg_include_padding;
}

PoolingForward::primitive_desc describe_pooling(const Request& request, const Pooling& op,
                                                const Desc& from, const Shape& to) {
  const Sliding window(op.window, dims_of(from), to);
  for (size_t axis = 0; axis < window.after.size(); ++axis) {
    if (op.function == Pooling::Function::padded_average &&
        window.after[axis] > op.window.pad_after[axis]) {
      throw dnnl::error(dnnl_unimplemented, "it would count what lies past the padding");
    }
  }
  return request.describe<PoolingForward>(
      op.keeps_places ? kTraining : kInference, algorithm_of(op), from, any_desc(to, type_of(from)),
      window.stride, window.size, window.dilation, window.before, window.after);
}

MaybeRecipe recipe(const Request& request, const Pooling& op) {
  // The largest of a whole row-major plane is a reduction, for which oneDNN has only a plain loop.
  if (op.function == Pooling::Function::max && !op.keeps_places &&
      request.problem.inputs[0].layout.is_plain() && element_count(request.out(), 2) == 1)
    return std::nullopt;
  // Averages are small beside the largest value, and would lose most of their digits as integers.
  const Desc from = op.function == Pooling::Function::max ? request.given() : request.unquantised();
  Pass pass{describe_pooling(request, op, from, request.out()), {{DNNL_ARG_SRC, 0}}};
  if (op.keeps_places) pass.outputs[DNNL_ARG_WORKSPACE] = 1;
  return recipe_for(request.problem, {pass});
}

// A mean over all spatial axes is a pooling, which needs no reorder.
MaybeRecipe recipe(const Request& request, const Reduce& op) {
  const std::optional<Pooling> pooling = op.as_pooling(request.problem.shape(0));
  if (!pooling || request.problem.inputs[0].layout.is_plain()) return std::nullopt;
  return recipe(request, *pooling);
}

const std::map<Binary::Function, dnnl::algorithm>& binary_algorithms() {
  using enum Binary::Function;
  static const std::map<Binary::Function, Algorithm> kAlgorithms = {
      {add, Algorithm::binary_add},         {sub, Algorithm::binary_sub},
      {mul, Algorithm::binary_mul},         {div, Algorithm::binary_div},
      {maximum, Algorithm::binary_max},     {minimum, Algorithm::binary_min},
      {equal, Algorithm::binary_eq},        {greater, Algorithm::binary_gt},
      {greater_equal, Algorithm::binary_ge}};
  return kAlgorithms;
}

MaybeRecipe recipe(const Request& request, const Binary& op) {
  using enum Binary::Function;
  const Problem& problem = request.problem;
  // Only the second source may broadcast, and the first sets the layout.
  const bool commutes = op.function != sub && op.function != div && !op.compares();
  const bool second_leads =
      commutes && problem.shape(1) == request.out() &&
      (problem.shape(0) != request.out() ||
       (problem.inputs[0].layout.is_plain() && !problem.inputs[1].layout.is_plain()));
  const size_t first = second_leads ? 1 : 0;
  if (!binary_algorithms().contains(op.function) || problem.shape(first) != request.out())
    return std::nullopt;
  const Desc leader = request.unquantised(first);
  // oneDNN 2.6's comparisons for AVX2 are wrong in a block of channels that is not full.
  if (op.compares() && !blocking_of(leader).block_sizes.empty()) return std::nullopt;
  const Desc other = op.broadcasts
                         ? plain_desc(with_rank(problem.shape(1 - first), request.out().size()))
                         : leader;
  const auto primitive =
      request.describe<dnnl::binary>(binary_algorithms().at(op.function), leader, other, leader);
  return recipe_for(problem, {{primitive, {{DNNL_ARG_SRC_0, first}, {DNNL_ARG_SRC_1, 1 - first}}}},
                    first);
}

MaybeRecipe recipe(const Request& request, const MatMul& op) {
  const auto operand = [&](size_t input, bool transposed) {
    Shape shape = with_rank(request.problem.shape(input), request.out().size());
    Shape strides = row_major_strides(shape);
    for (Shape* list : {&shape, &strides}) {
      if (transposed) std::swap(list->back(), (*list)[list->size() - 2]);
    }
    return Desc(shape, Type::f32, strides);
  };
  Attributes attributes = default_attributes();
  const Scales scales = op.scale == 1 ? Scales() : Scales{DNNL_ARG_SRC, {op.scale}};
  if (!scales.values.empty()) attach(scales, attributes);
  const auto primitive =
      request.describe_with<dnnl::matmul>(attributes, operand(0, op.transpose_a),
                                          operand(1, op.transpose_b), plain_desc(request.out()));
  Recipe result =
      recipe_for(request.problem, {{.primitive = primitive,
                                    .inputs = {{DNNL_ARG_SRC, 0}, {DNNL_ARG_WEIGHTS, 1}},
                                    .scales = scales}});
  result.traits.inputs = plain_traits("", request.problem).inputs;
  return result;
}

MaybeRecipe recipe(const Request& request, const Softmax& op) {
  const auto primitive = request.describe<SoftmaxForward>(
      kInference, op.logarithm ? Algorithm::softmax_log : Algorithm::softmax_accurate,
      plain_desc(request.out()), plain_desc(request.out()), static_cast<int>(op.axis));
  return recipe_for(request.problem, {{primitive, {{DNNL_ARG_SRC, 0}}}}, 0);
}

MaybeRecipe recipe(const Request& request, const LayerNorm& op) {
  const Desc rows =
      plain_desc({element_count(request.out(), 0, op.axis), element_count(request.out(), op.axis)});
  const auto primitive = request.describe<dnnl::layer_normalization_forward>(
      kInference, Both{rows}, op.epsilon, Flags::use_scale | Flags::use_shift);
  return recipe_for(request.problem,
                    {{primitive, {{DNNL_ARG_SRC, 0}, {DNNL_ARG_SCALE, 1}, {DNNL_ARG_SHIFT, 2}}}},
                    0);
}

MaybeRecipe recipe(const Request& request, const LocalResponseNorm& op) {
  // oneDNN's window is the same on both sides.
  if (op.size % 2 == 0) return std::nullopt;
  const auto primitive = request.describe<dnnl::lrn_forward>(
      kInference, Algorithm::lrn_across_channels, Both{request.unquantised()}, op.size, op.alpha,
      op.beta, op.bias);
  return recipe_for(request.problem, {{primitive, {{DNNL_ARG_SRC, 0}}}});
}

MaybeRecipe recipe(const Request& request, const Concat& op) {
  std::vector<Desc> parts;
  std::map<int, size_t> roles;
  for (size_t input = 0; input < request.problem.inputs.size(); ++input) {
    parts.push_back(desc_like(request.unquantised(), request.problem.shape(input)));
    roles[DNNL_ARG_MULTIPLE_SRC + static_cast<int>(input)] = input;
  }
  const auto primitive = describe_concat(request.context.engine, default_attributes(),
                                         static_cast<int>(op.axis), parts);
  return recipe_for(request.problem, {{primitive, roles}});
}

}  // namespace bench::onednn
