// The layers with filters, which choose their layouts and set the precision.

#include <algorithm>
#include <cmath>

#include "ops/onednn/recipes.hpp"

namespace bench::onednn {
namespace {

struct Storage {
  Type type = Type::f32;
  Steps steps{};
};

float step_for(const Range& range, float largest_integer) {
  const float reach = std::max(std::abs(range.low), std::abs(range.high));
  return reach > 0 ? reach / largest_integer : 1;
}

Storage integers_for(const Range& range) {
  return range.low >= 0 ? Storage{Type::u8, {step_for(range, 255)}}
                        : Storage{Type::s8, {step_for(range, 127)}};
}

// What is or arrives as integers is taken as it is.
Storage integers_for(const Operand& operand) {
  if (const auto& stated = operand.type.quantisation) return {type_of(*stated), steps_of(*stated)};
  const Type type = type_of(desc_of(operand));
  return is_integer(type) ? Storage{type, steps_of(operand.layout)}
                          : integers_for(operand.ranges.at(0));
}

// The file's own step, if the filter's integers then stay within the limit on each side of zero.
float filter_step(const Operand& weights, size_t filter, float limit) {
  const float coarse = step_for(weights.ranges[filter], limit);
  const std::optional<Quantisation>& stated = weights.type.quantisation;
  if (!stated || (stated->scales.size() > 1 && stated->axis != 0)) return coarse;
  const float own = stated->scales[filter % stated->scales.size()];
  return weights.ranges[filter].high < own * (limit + 0.5F) &&
                 weights.ranges[filter].low > -own * (limit + 1.5F)
             ? own
             : coarse;
}

bool commutes_with_scaling(const Activation& op) {
  return op.function == Activation::Function::relu || op.function == Activation::Function::clip;
}

// The types, scales and post-ops of one layer. In int8 all sums are in steps of the output.
class Arithmetic {
 public:
  Arithmetic(const Request& request, const Epilogue& epilogue, bool is_convolution)
      : problem_(request.problem), epilogue_(epilogue) {
    const Operand& input = problem_.inputs[0];
    if (!problem_.inputs[1].ranges.empty() &&
        (input.type.quantisation ||
         (request.precision == Precision::int8 && !input.ranges.empty()))) {
      quantise(request.saturates, is_convolution);
    } else if (request.precision == Precision::bf16) {
      data.type = weights = Type::bf16;
      if (is_convolution) residual_.type = result.type = Type::bf16;
    }
  }

  Desc bias() const { return has_bias() ? plain_desc(problem_.shape(2)) : Desc(); }

  Attributes attributes(bool is_grouped) const {
    dnnl::post_ops steps;
    if (epilogue_.adds_residual) {
      append_sum(steps, residual_.steps.scale / result.steps.scale,
                 residual_.type == result.type ? Type::undef : residual_.type);
    }
    for (const Eltwise& step :
         epilogue_.activation ? eltwise_steps(*epilogue_.activation) : std::vector<Eltwise>()) {
      const float unit = step.function == dnnl::algorithm::eltwise_clip ? result.steps.scale : 1;
      append_eltwise(steps, step.function, step.alpha / unit, step.beta / unit);
    }
    Attributes attributes = default_attributes();
    attributes.set_post_ops(steps);
    if (!scales_.values.empty()) (is_grouped ? attach_grouped : attach)(scales_, attributes);
    if (data.steps.zero_point != 0) expect_zero_point(DNNL_ARG_SRC, attributes);
    return attributes;
  }

  Recipe finish(const dnnl::primitive_desc& primitive) const {
    const bool is_image = std::holds_alternative<Convolution>(problem_.op);
    Pass pass{.primitive = primitive,
              .inputs = {{DNNL_ARG_SRC, 0}, {DNNL_ARG_WEIGHTS, 1}},
              .scales = scales_};
    if (has_bias()) pass.inputs[DNNL_ARG_BIAS] = 2;
    if (data.steps.zero_point != 0) pass.zero_points[DNNL_ARG_SRC] = data.steps.zero_point;
    Recipe recipe = recipe_for(problem_, {pass});
    recipe.filter_factors = filter_factors_;
    // A FullyConnected sees its data as a matrix, and its neighbours must see their own axes.
    const auto layout = [&](const Desc& desc, const Shape& shape, const Storage& storage) {
      if (!is_image) return layout_of(plain_desc(shape, storage.type), storage.steps);
      return layout_of(type_of(desc) == storage.type && dims_of(desc) == shape
                           ? desc
                           : channels_last_desc(shape, storage.type),
                       storage.steps);
    };
    KernelTraits& traits = recipe.traits;
    traits.inputs[0] = layout(primitive.src_desc(0), problem_.shape(0), data);
    traits.outputs[0] = layout(primitive.dst_desc(0), problem_.outputs[0].shape, result);
    if (epilogue_.adds_residual) {
      traits.inputs.back() = layout(primitive.dst_desc(0), problem_.outputs[0].shape, residual_);
      traits.in_place = traits.inputs.size() - 1;
      recipe.accumulates = true;
    }
    return recipe;
  }

  Storage data;
  Type weights = Type::f32;
  Storage result;

 private:
  bool has_bias() const { return epilogue_.has_bias(problem_.inputs.size()); }

  void quantise(bool saturates, bool is_convolution) {
    data = integers_for(problem_.inputs[0]);
    weights = Type::s8;
    const bool residual_known =
        !epilogue_.adds_residual ||
        (!problem_.inputs.back().ranges.empty() && !problem_.inputs.back().type.quantisation &&
         steps_of(problem_.inputs.back().layout).zero_point == 0);
    if (!problem_.output_ranges.empty() && residual_known &&
        (!epilogue_.activation || commutes_with_scaling(*epilogue_.activation))) {
      result = integers_for(problem_.output_ranges[0]);
      if (epilogue_.adds_residual) residual_ = integers_for(problem_.inputs.back());
    }
    // Seven bits keep a pair of products within 16. A convolution of signed data sees to that
    // itself.
    const bool halved = saturates && (!is_convolution || data.type != Type::s8);
    scales_.role = DNNL_ARG_WEIGHTS;
    for (size_t filter = 0; filter < problem_.inputs[1].ranges.size(); ++filter) {
      const float step = filter_step(problem_.inputs[1], filter, halved ? 63 : 127);
      scales_.values.push_back(data.steps.scale * step / result.steps.scale);
      filter_factors_[1].push_back(1 / step);
      if (has_bias())
        filter_factors_[2].push_back(
            1 / (kScalesAtExecution ? result.steps.scale : data.steps.scale * step));
    }
  }

  const Problem& problem_;
  const Epilogue& epilogue_;
  Storage residual_;
  Scales scales_;
  std::map<size_t, std::vector<float>> filter_factors_;
};

}  // namespace

Shape grouped(Shape weights, int64_t groups) {
  if (groups == 1) return weights;
  weights[0] /= groups;
  weights.insert(weights.begin(), groups);
  return weights;
}

MaybeRecipe recipe(const Request& request, const Convolution& op) {
  const Problem& problem = request.problem;
  const Arithmetic arithmetic(request, op.epilogue, true);
  Sliding window(op.window, problem.shape(0), request.out());
  Shape from = problem.shape(0);
  Shape filters = grouped(problem.shape(1), op.groups);
  Shape to = request.out();
  // oneDNN's kernels work along rows, so an image of one column runs as one row of the same memory.
  const bool is_column =
      from.size() == 4 && from[2] > 1 && from[3] == 1 && to[3] == 1 && filters.back() == 1;
  if (is_column) {
    for (Shape* list :
         {&from, &filters, &to, &window.stride, &window.dilation, &window.before, &window.after})
      std::swap(list->back(), (*list)[list->size() - 2]);
  }
  const auto image = is_column || is_integer(arithmetic.weights) ? channels_last_desc : any_desc;
  return arithmetic.finish(request.describe_with<dnnl::convolution_forward>(
      arithmetic.attributes(op.groups > 1), kInference, dnnl::algorithm::convolution_direct,
      image(from, arithmetic.data.type), any_desc(filters, arithmetic.weights), arithmetic.bias(),
      image(to, arithmetic.result.type), window.stride, window.dilation, window.before,
      window.after));
}

// It runs in f32 under --dtype int8.
MaybeRecipe recipe(const Request& request, const Deconvolution& op) {
  const Problem& problem = request.problem;
  const Sliding window(op.window, problem.shape(0), request.out());
  if (std::min(std::ranges::min(window.before), std::ranges::min(window.after)) < 0)
    return std::nullopt;
  const Type type = request.precision == Precision::bf16 ? Type::bf16 : Type::f32;
  const bool has_bias = problem.inputs.size() > 2;
  Pass pass{request.describe<dnnl::deconvolution_forward>(
                kInference, dnnl::algorithm::deconvolution_direct, any_desc(problem.shape(0), type),
                any_desc(grouped(problem.shape(1), op.groups), type),
                has_bias ? plain_desc(problem.shape(2)) : Desc(), any_desc(request.out(), type),
                window.stride, window.dilation, window.before, window.after),
            {{DNNL_ARG_SRC, 0}, {DNNL_ARG_WEIGHTS, 1}}};
  if (has_bias) pass.inputs[DNNL_ARG_BIAS] = 2;
  return recipe_for(problem, {pass});
}

MaybeRecipe recipe(const Request& request, const FullyConnected& op) {
  const Arithmetic arithmetic(request, op.epilogue, false);
  const Shape& weights = request.problem.shape(1);
  const int64_t samples = element_count(request.out()) / weights[0];
  // An inner product takes no zero point. A pointwise convolution of the same memory does.
  if (arithmetic.data.steps.zero_point != 0) {
    return arithmetic.finish(request.describe_with<dnnl::convolution_forward>(
        arithmetic.attributes(false), kInference, dnnl::algorithm::convolution_direct,
        channels_last_desc({1, weights[1], 1, samples}, arithmetic.data.type),
        any_desc({weights[0], weights[1], 1, 1}, arithmetic.weights), arithmetic.bias(),
        channels_last_desc({1, weights[0], 1, samples}, arithmetic.result.type), Dims{1, 1},
        Dims{0, 0}, Dims{0, 0}, Dims{0, 0}));
  }
  return arithmetic.finish(request.describe_with<dnnl::inner_product_forward>(
      arithmetic.attributes(false), kInference,
      plain_desc({samples, weights[1]}, arithmetic.data.type),
      any_desc(weights, arithmetic.weights), arithmetic.bias(),
      plain_desc({samples, weights[0]}, arithmetic.result.type)));
}

}  // namespace bench::onednn
