// Iandola et al., "SqueezeNet", version 1.1.

#include <fmt/format.h>

#include <array>

#include "networks/builder.hpp"
#include "networks/catalog.hpp"

namespace bench {
namespace {

struct Fire {
  bool pool_first;
  int64_t squeeze;
  int64_t expand;
};

constexpr std::array<Fire, 8> kFires = {{{true, 16, 64},
                                         {false, 16, 64},
                                         {true, 32, 128},
                                         {false, 32, 128},
                                         {true, 48, 192},
                                         {false, 48, 192},
                                         {false, 64, 256},
                                         {false, 64, 256}}};

ValueId with_relu(Builder& net, const std::string& name, ValueId x, ConvolutionSpec spec) {
  spec.bias = true;
  return net.relu(name + ".relu", net.convolution(name, x, spec));
}

}  // namespace

Graph make_squeezenet1_1(const NetworkOptions& options) {
  Builder net;
  ValueId x = with_relu(net, "conv1", net.input("data", options.images()), {64, 3, 2});
  int number = 1;
  for (const Fire& fire : kFires) {
    if (fire.pool_first)
      x = net.max_pool(fmt::format("pool{}", number), x,
                       {.size = 3, .stride = 2, .round_up = true});
    const std::string name = fmt::format("fire{}", ++number);
    x = with_relu(net, name + ".squeeze", x, {fire.squeeze});
    x = net.apply(name + ".concat", Concat{1},
                  {with_relu(net, name + ".expand1x1", x, {fire.expand}),
                   with_relu(net, name + ".expand3x3", x, {fire.expand, 3, 1, 1})});
  }
  x = net.global_average_pool("pool10", with_relu(net, "conv10", x, {1000}));
  return net.finish({net.flatten("flatten", x)});
}

}  // namespace bench
