// AlexNet (Krizhevsky, "One weird trick") and VGG-16 (Simonyan and Zisserman, configuration D), as
// torchvision has them, without dropout.

#include <fmt/format.h>

#include <array>

#include "networks/builder.hpp"
#include "networks/catalog.hpp"

namespace bench {
namespace {

ValueId convolve(Builder& net, const std::string& number, ValueId x, ConvolutionSpec spec) {
  spec.bias = true;
  return net.relu("relu" + number, net.convolution("conv" + number, x, spec));
}

Graph classify(Builder& net, ValueId x) {
  x = net.relu("relu6", net.fully_connected("fc6", net.flatten("flatten", x), 4096));
  x = net.relu("relu7", net.fully_connected("fc7", x, 4096));
  return net.finish({net.fully_connected("fc8", x, 1000)});
}

}  // namespace

Graph make_alexnet(const NetworkOptions& options) {
  Builder net;
  ValueId x = net.input("data", options.images());
  // Channels, size, stride, padding.
  x = net.max_pool("pool1", convolve(net, "1", x, {64, 11, 4, 2}), {3, 2});
  x = net.max_pool("pool2", convolve(net, "2", x, {192, 5, 1, 2}), {3, 2});
  x = convolve(net, "3", x, {384, 3, 1, 1});
  x = convolve(net, "4", x, {256, 3, 1, 1});
  x = net.max_pool("pool5", convolve(net, "5", x, {256, 3, 1, 1}), {3, 2});
  return classify(net, x);
}

Graph make_vgg16(const NetworkOptions& options) {
  // Convolutions, and their channels.
  constexpr std::array<std::pair<int, int64_t>, 5> kStages = {
      {{2, 64}, {2, 128}, {3, 256}, {3, 512}, {3, 512}}};
  Builder net;
  ValueId x = net.input("data", options.images());
  int stage = 0;
  for (const auto& [depth, channels] : kStages) {
    ++stage;
    for (int layer = 1; layer <= depth; ++layer)
      x = convolve(net, fmt::format("{}_{}", stage, layer), x, {channels, 3, 1, 1});
    x = net.max_pool(fmt::format("pool{}", stage), x, {2, 2});
  }
  return classify(net, x);
}

}  // namespace bench
