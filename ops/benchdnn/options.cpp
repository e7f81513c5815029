#include "ops/benchdnn/options.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/error.hpp"
#include "base/parsing.hpp"
#include "base/spelling.hpp"

namespace bench {
namespace {

constexpr int64_t kWidestMask = 4095;

std::string stated_type(const std::string& text) {
  if (text.empty() || types_text(text) != text) fail("bench has no type '{}'.", text);
  return text;
}

uint64_t mask_of(const std::string& policy) {
  const std::map<std::string, uint64_t> masks = {
      {"common", 0},    {"per_dim_0", 1},  {"per_dim_1", 2},
      {"per_oc", 2},    {"per_dim_01", 3}, {"per_ocic", 3},
      {"per_dim_2", 4}, {"per_dim_3", 8},  {"per_tensor", kWidestMask}};
  return masks.contains(policy) ? masks.at(policy)
                                : static_cast<uint64_t>(parse_integer("attr-post-ops: a mask",
                                                                      policy, 0, kWidestMask));
}

Shape masked(Shape shape, uint64_t mask) {
  for (size_t axis = 0; axis < shape.size(); ++axis)
    shape[axis] = ((mask >> axis) & 1U) != 0 ? shape[axis] : 1;
  return shape;
}

// "sum:SCALE:ZERO_POINT:TYPE", "ELTWISE:ALPHA:BETA" or "BINARY:TYPE:MASK:TAG", cut anywhere.
PostOp post_op_of(const std::string& text) {
  const Names parts = split(text, ':');
  const auto part = [&](size_t at, const char* fallback) {
    return at < parts.size() ? parts[at] : fallback;
  };
  const auto number = [&](size_t at, const char* fallback) {
    return static_cast<float>(
        parse_number("attr-post-ops: a number", part(at, fallback), -1e30, 1e30));
  };
  std::string name = parts[0];
  for (const std::string_view prefix : {"eltwise_", "binary_"})
    name.erase(0, name.starts_with(prefix) ? prefix.size() : 0);
  if (name == "sum") {
    if (number(2, "0") != 0) fail("bench has no sum with a zero point.");
    return {.kind = PostOp::Kind::sum,
            .alpha = number(1, "1"),
            .operand = {parts.size() > 3 ? stated_type(parts[3]) : ""}};
  }
  const Names binary = {"add", "sub", "mul", "div", "max", "min",
                        "ge",  "gt",  "le",  "lt",  "eq",  "ne"};
  if (std::ranges::count(binary, name) > 0)
    return {.kind = PostOp::Kind::binary,
            .algorithm = name,
            .operand = {stated_type(part(1, "f32")), part(3, "any")},
            .mask = mask_of(part(2, "common"))};
  if (name == "prelu" || name == "select" || name.starts_with("dw"))
    fail("bench has no post-op '{}'.", name);
  return {.algorithm = name, .alpha = number(1, "0"), .beta = number(2, "0")};
}

void take_types(const std::string& text, StatedPrimitive& primitive) {
  const Names types = split(types_text(text), ':');
  if (types_text(text).empty() || (types.size() != 1 && types.size() != primitive.own_inputs() + 1))
    fail("bench cannot run --dt={}.", text);
  primitive.source.type = types.front();
  primitive.weights.type = types[types.size() / 2];
  primitive.destination.type = types.back();
}

}  // namespace

const Names& options_of_kind(const std::string& kind) {
  static const std::map<std::string, Names> kOptions = {
      {"matmul",
       {"--dt", "--stag", "--wtag", "--dtag", "--bia-dt", "--bia_mask", "--attr-post-ops"}},
      {"deconv", {"--dt", "--stag", "--wtag", "--dtag", "--bia-dt", "--attr-post-ops"}},
      {"pool", {"--dt", "--tag", "--attr-post-ops"}},
      {"", {}}};
  const auto found = kOptions.find(kind.starts_with("avg") ? "pool" : kind);
  return found == kOptions.end() ? kOptions.at("") : found->second;
}

std::string types_text(const std::string& types) {
  Names found;
  for (std::string_view rest = types; !rest.empty();
       rest.remove_prefix(rest.starts_with(':') ? 1 : 0)) {
    const size_t before = found.size();
    for (const std::string_view type : {"f32", "bf16", "f16", "s32", "s8", "u8"}) {
      if (rest.starts_with(type)) found.emplace_back(type);
    }
    if (found.size() == before) return {};
    rest.remove_prefix(found.back().size());
  }
  if (!found.empty() && std::ranges::count(found, found[0]) == std::ssize(found)) found.resize(1);
  return fmt::format("{}", fmt::join(found, ":"));
}

SingleLayer with_options(const SingleLayer& layer, const std::string& options) {
  StatedPrimitive primitive{.shapes = layer.inputs, .options = options};
  std::string kind;
  if (const auto* product = std::get_if<MatMul>(&layer.op)) {
    primitive.op = *product;
    kind = "matmul";
  } else if (const auto* filter = std::get_if<Deconvolution>(&layer.op)) {
    primitive.op = *filter;
    kind = "deconv";
  } else if (const auto* pooling = std::get_if<Pooling>(&layer.op)) {
    primitive.op = *pooling;
    kind = "pool";
  } else {
    fail("only a matmul, a deconvolution and a pooling take options. Give --dtype for its type.");
  }
  std::map<std::string, std::string> given;
  for (const std::string& word : split(options, ' ')) {
    const std::string name = word.substr(0, word.find('='));
    if (name.empty()) continue;
    if (std::ranges::count(options_of_kind(kind), name) == 0 || name == word)
      fail("'{}' is none of its options, which are {}, each with = and a value.", word,
           fmt::join(options_of_kind(kind), ", "));
    given[name] = word.substr(name.size() + 1);
  }
  given.insert({{"--dt", "f32"},
                {"--stag", "any"},
                {"--wtag", "any"},
                {"--dtag", "any"},
                {"--tag", "abx"},
                {"--bia_mask", "2"}});
  take_types(given["--dt"], primitive);
  primitive.source.tag = given[kind == "pool" ? "--tag" : "--stag"];
  primitive.weights.tag = given["--wtag"];
  primitive.destination.tag = given["--dtag"];
  Types inputs;
  for (const Shape& shape : layer.inputs) inputs.push_back({shape});
  const Shape result = infer_outputs(layer.op, inputs)[0].shape;
  if (given.contains("--bia-dt")) {
    primitive.bias_type = stated_type(given["--bia-dt"]);
    primitive.shapes.push_back(kind == "matmul" ? masked(result, mask_of(given["--bia_mask"]))
                                                : Shape{result[1]});
  }
  for (const std::string& text :
       given.contains("--attr-post-ops") ? split(given["--attr-post-ops"], '+') : Names()) {
    const PostOp& step = primitive.post_ops.emplace_back(post_op_of(text));
    if (step.kind == PostOp::Kind::binary) primitive.shapes.push_back(masked(result, step.mask));
  }
  if (primitive.has_sum()) primitive.shapes.push_back(result);
  return {primitive, primitive.shapes};
}

}  // namespace bench
