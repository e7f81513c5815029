// Sandler et al., "MobileNetV2: Inverted Residuals and Linear Bottlenecks", table 2.

#include <fmt/format.h>

#include <array>

#include "networks/builder.hpp"
#include "networks/catalog.hpp"

namespace bench {
namespace {

struct Bottlenecks {
  int64_t expansion;
  int64_t channels;
  int repeats;
  int64_t stride;
};

constexpr std::array<Bottlenecks, 7> kTable = {{{1, 16, 1, 1},
                                                {6, 24, 2, 2},
                                                {6, 32, 3, 2},
                                                {6, 64, 4, 2},
                                                {6, 96, 3, 1},
                                                {6, 160, 3, 2},
                                                {6, 320, 1, 1}}};

ValueId normalised(Builder& net, const std::string& name, ValueId x, const ConvolutionSpec& spec) {
  return net.batch_norm(name + ".bn", net.convolution(name, x, spec));
}

ValueId activated(Builder& net, const std::string& name, ValueId x, const ConvolutionSpec& spec) {
  return net.apply(name + ".relu6", Activation{Activation::Function::clip, 0, 6},
                   {normalised(net, name, x, spec)});
}

ValueId bottleneck(Builder& net, const std::string& name, ValueId x, const Bottlenecks& row,
                   int64_t stride) {
  const int64_t wide = net.shape_of(x)[1] * row.expansion;
  ValueId y = row.expansion == 1 ? x : activated(net, name + ".expand", x, {wide});
  y = activated(net, name + ".depthwise", y,
                {.channels = wide, .size = 3, .stride = stride, .pad = 1, .groups = wide});
  y = normalised(net, name + ".project", y, {row.channels});
  return net.shape_of(x) == net.shape_of(y) ? net.apply(name + ".add", Binary{}, {y, x}) : y;
}

}  // namespace

Graph make_mobilenet_v2(const NetworkOptions& options) {
  Builder net;
  ValueId x = activated(net, "features.0", net.input("data", options.images()), {32, 3, 2, 1});
  int number = 0;
  for (const Bottlenecks& row : kTable) {
    for (int repeat = 0; repeat < row.repeats; ++repeat) {
      x = bottleneck(net, fmt::format("features.{}", ++number), x, row,
                     repeat == 0 ? row.stride : 1);
    }
  }
  x = net.global_average_pool("avgpool", activated(net, "features.18", x, {1280}));
  return net.finish({net.fully_connected("classifier", net.flatten("flatten", x), 1000)});
}

}  // namespace bench
