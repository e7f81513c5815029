// The recipe of a primitive whose types, layouts and post-ops a benchdnn problem states.

#include <algorithm>
#include <cctype>

#include "ops/onednn/recipes.hpp"

namespace bench::onednn {
namespace {

using Tag = dnnl::memory::format_tag;

[[noreturn]] void lack(const char* what) { throw dnnl::error(dnnl_unimplemented, what); }

Type type_named(const std::string& name) {
  const std::map<std::string, Type> types = {
      {"", Type::undef},  {"f32", Type::f32}, {"bf16", Type::bf16}, {"f16", Type::f16},
      {"s32", Type::s32}, {"s8", Type::s8},   {"u8", Type::u8}};
  return types.at(name);
}

dnnl::algorithm algorithm_named(const std::string& name) {
  using enum dnnl::algorithm;
  for (const dnnl::algorithm each :
       {eltwise_relu,      eltwise_tanh,     eltwise_elu,       eltwise_square,   eltwise_abs,
        eltwise_sqrt,      eltwise_linear,   eltwise_soft_relu, eltwise_logistic, eltwise_exp,
        eltwise_gelu_tanh, eltwise_gelu_erf, eltwise_swish,     eltwise_log,      eltwise_clip,
        eltwise_clip_v2,   eltwise_pow,      eltwise_round,     eltwise_mish,     eltwise_hardswish,
        binary_add,        binary_sub,       binary_mul,        binary_div,       binary_max,
        binary_min,        binary_ge,        binary_gt,         binary_le,        binary_lt,
        binary_eq,         binary_ne}) {
    const std::string whole = dnnl_alg_kind2str(static_cast<dnnl_alg_kind_t>(each));
    if (whole.substr(whole.find('_') + 1) == name) return each;
  }
  lack("no such post-op");
}

// A tag names the axes a, b, c and so on, or as in "nChw16c". An x stands for all the axes after
// those that it names.
std::string lettered(std::string tag, size_t rank) {
  const auto lower = [](char letter) {
    return static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  };
  const auto has = [&](char letter) { return std::ranges::count(tag, letter, lower) > 0; };
  std::string order = "abcdefghijkl";
  if (!has('a')) order = "gnoicdhw";
  std::erase_if(order, [&](char letter) { return !has(letter); });
  std::string text;
  for (const char letter : tag) {
    const size_t axis = order.find(lower(letter));
    if (letter == 'x') {
      for (size_t next = order.size(); next < rank; ++next) text += static_cast<char>('a' + next);
    } else {
      text +=
          axis == std::string::npos
              ? letter
              : static_cast<char>((letter == lower(letter) ? 'a' : 'A') + static_cast<int>(axis));
    }
  }
  return text;
}

Desc stated_desc(const Shape& shape, const StatedTensor& tensor) {
  if (tensor.tag == "any") return any_desc(shape, type_named(tensor.type));
  const std::string name = lettered(tensor.tag, shape.size());
  for (int tag = dnnl_a; tag < dnnl_format_tag_last; ++tag) {
    if (name == dnnl_fmt_tag2str(static_cast<dnnl_format_tag_t>(tag)))
      return {shape, type_named(tensor.type), static_cast<Tag>(tag)};
  }
  lack("no such layout");
}

// Also gives the operands their inputs.
Attributes attributes_of(const StatedPrimitive& op, std::map<int, size_t>& inputs) {
  dnnl::post_ops steps;
  for (const PostOp& step : op.post_ops) {
    if (step.kind == PostOp::Kind::sum) {
      append_sum(steps, step.alpha, type_named(step.operand.type));
    } else if (step.kind == PostOp::Kind::eltwise) {
      append_eltwise(steps, algorithm_named(step.algorithm), step.alpha, step.beta);
    } else {
      const size_t input = inputs.size();
      inputs[DNNL_ARG_ATTR_MULTIPLE_POST_OP(steps.len()) | DNNL_ARG_SRC_1] = input;
      steps.append_binary(algorithm_named(step.algorithm),
                          stated_desc(op.shapes[input], step.operand));
    }
  }
  Attributes attributes = default_attributes();
  attributes.set_post_ops(steps);
  return attributes;
}

dnnl::primitive_desc_base describe_stated(const Request& request, const StatedPrimitive& op,
                                          const Attributes& attributes) {
  const Desc from = stated_desc(op.shapes[0], op.source);
  const Desc to = stated_desc(request.out(), op.destination);
  if (const auto* pooling = std::get_if<Pooling>(&op.op)) {
    const Sliding window(pooling->window, op.shapes[0], request.out());
    return request.describe_with<PoolingForward>(attributes, kInference, algorithm_of(*pooling),
                                                 from, to, window.stride, window.size,
                                                 window.dilation, window.before, window.after);
  }
  const Desc bias =
      op.bias_type.empty() ? Desc() : plain_desc(op.shapes[2], type_named(op.bias_type));
  if (const auto* filter = std::get_if<Deconvolution>(&op.op)) {
    const Sliding window(filter->window, op.shapes[0], request.out());
    return request.describe_with<dnnl::deconvolution_forward>(
        attributes, kInference, dnnl::algorithm::deconvolution_direct, from,
        stated_desc(grouped(op.shapes[1], filter->groups), op.weights), bias, to, window.stride,
        window.dilation, window.before, window.after);
  }
  return request.describe_with<dnnl::matmul>(attributes, from,
                                             stated_desc(op.shapes[1], op.weights), bias, to);
}

}  // namespace

MaybeRecipe recipe(const Request& request, const StatedPrimitive& op) {
  std::map<int, size_t> inputs = {{DNNL_ARG_SRC, 0}};
  if (op.own_inputs() > 1) inputs[DNNL_ARG_WEIGHTS] = 1;
  if (!op.bias_type.empty()) inputs[DNNL_ARG_BIAS] = 2;
  const Attributes attributes = attributes_of(op, inputs);
  Recipe found = recipe_for(request.problem, {{describe_stated(request, op, attributes), inputs}});
  if (op.has_sum()) {
    found.accumulates = true;
    found.traits.in_place = op.shapes.size() - 1;
    found.traits.inputs.back() = found.traits.outputs[0];
  }
  return found;
}

}  // namespace bench::onednn
