// Dosovitskiy et al., "An Image is Worth 16x16 Words", in the small size of Touvron et al.

#include <fmt/format.h>

#include <cmath>

#include "networks/builder.hpp"
#include "networks/catalog.hpp"
#include "networks/seeding.hpp"
#include "ops/selection.hpp"

namespace bench {

namespace vit {
namespace {

constexpr int kBlocks = 12;
constexpr int64_t kHeads = 6;
constexpr int64_t kWidth = 384;
constexpr float kVitEpsilon = 1e-6F;

ValueId attention(Builder& net, const std::string& name, ValueId x) {
  const Shape shape = net.shape_of(x);
  const Shape split = {shape[0], shape[1], 3 * kHeads, kWidth / kHeads};
  const ValueId all =
      net.reshape(name + ".split", net.fully_connected(name + ".qkv", x, 3 * kWidth), split);
  const auto heads = [&](const char* part, int64_t index) {
    Select selection = transposition(split, {0, 2, 1, 3});
    take_along(selection, 1, counting(kHeads, index * kHeads));
    return net.apply(name + part, selection, {all});
  };
  const MatMul scaled{.transpose_b = true, .scale = std::sqrt(float{kHeads} / float{kWidth})};
  ValueId y = net.apply(name + ".scores", scaled, {heads(".query", 0), heads(".key", 1)});
  y = net.apply(name + ".softmax", Softmax{.axis = 3}, {y});
  y = net.apply(name + ".context", MatMul{}, {y, heads(".value", 2)});
  y = net.reshape(name + ".merge", net.transpose(name + ".transpose", y, {0, 2, 1, 3}), shape);
  return net.fully_connected(name + ".proj", y, kWidth);
}

ValueId block(Builder& net, const std::string& name, ValueId x) {
  x = net.add(name + ".add1",
              attention(net, name + ".attn", net.layer_norm(name + ".norm1", x, kVitEpsilon)), x);
  ValueId y = net.fully_connected(name + ".mlp.fc1",
                                  net.layer_norm(name + ".norm2", x, kVitEpsilon), 4 * kWidth);
  y = net.apply(name + ".mlp.gelu", Activation{Activation::Function::gelu}, {y});
  return net.add(name + ".add2", net.fully_connected(name + ".mlp.fc2", y, kWidth), x);
}

}  // namespace
}  // namespace vit

Graph make_vit_small(const NetworkOptions& options) {
  using namespace vit;
  Builder net;
  ValueId x = net.convolution("patch_embed", net.input("data", options.images()),
                              {.channels = kWidth, .size = 16, .stride = 16, .bias = true});
  const int64_t patches = element_count(net.shape_of(x), 2);
  x = net.transpose("patches", net.reshape("flatten", x, {options.batch, kWidth, patches}),
                    {0, 2, 1});
  ValueId first = net.variable("cls_token", {{1, 1, kWidth}});
  if (options.batch > 1)
    first = net.apply("cls_tokens", expansion({1, 1, kWidth}, {options.batch, 1, 1}), {first});
  x = net.apply("concat", Concat{1}, {first, x});
  x = net.add("positions", x, net.variable("pos_embed", {{1, patches + 1, kWidth}}));
  for (int number = 0; number < kBlocks; ++number)
    x = block(net, fmt::format("blocks.{}", number), x);
  x = net.layer_norm("norm", x, kVitEpsilon);
  x = net.flatten("features", net.apply("cls", slicing(net.shape_of(x), 1, 0, 1), {x}));
  return net.finish({net.fully_connected("head", x, 1000)});
}

}  // namespace bench
