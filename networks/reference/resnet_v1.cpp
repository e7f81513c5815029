// He et al., "Deep Residual Learning for Image Recognition", with torchvision's names and strides.

#include <fmt/format.h>

#include <array>

#include "networks/builder.hpp"
#include "networks/catalog.hpp"

namespace bench {
namespace {

// The convolutions of a block's branch, given the stage's width and the block's stride.
using Branch = std::vector<ConvolutionSpec> (*)(int64_t width, int64_t stride);

std::vector<ConvolutionSpec> basic(int64_t width, int64_t stride) {
  return {{width, 3, stride, 1}, {width, 3, 1, 1}};
}

std::vector<ConvolutionSpec> bottleneck(int64_t width, int64_t stride) {
  return {{width, 1}, {width, 3, stride, 1}, {4 * width, 1}};
}

ValueId block(Builder& net, const std::string& name, ValueId x,
              const std::vector<ConvolutionSpec>& branch, int64_t stride) {
  ValueId y = x;
  for (size_t number = 1; number <= branch.size(); ++number) {
    y = net.convolution(fmt::format("{}.conv{}", name, number), y, branch[number - 1]);
    y = net.batch_norm(fmt::format("{}.bn{}", name, number), y);
    if (number < branch.size()) y = net.relu(fmt::format("{}.relu{}", name, number), y);
  }
  if (net.shape_of(x) != net.shape_of(y)) {
    x = net.convolution(name + ".downsample.0", x, {branch.back().channels, 1, stride});
    x = net.batch_norm(name + ".downsample.1", x);
  }
  return net.relu(name + ".relu", net.apply(name + ".add", Binary{}, {y, x}));
}

Graph make_resnet(const NetworkOptions& options, Branch branch, const std::array<int, 4>& blocks) {
  Builder net;
  ValueId x = net.input("data", options.images());
  x = net.relu("relu", net.batch_norm("bn1", net.convolution("conv1", x, {64, 7, 2, 3})));
  x = net.max_pool("maxpool", x, {3, 2, 1});
  for (size_t stage = 0; stage < blocks.size(); ++stage) {
    for (int index = 0; index < blocks[stage]; ++index) {
      const int64_t stride = stage > 0 && index == 0 ? 2 : 1;
      x = block(net, fmt::format("layer{}.{}", stage + 1, index), x,
                branch(int64_t{64} << stage, stride), stride);
    }
  }
  x = net.flatten("flatten", net.global_average_pool("avgpool", x));
  return net.finish({net.fully_connected("fc", x, 1000)});
}

}  // namespace

Graph make_resnet18(const NetworkOptions& options) {
  return make_resnet(options, basic, {2, 2, 2, 2});
}
Graph make_resnet50(const NetworkOptions& options) {
  return make_resnet(options, bottleneck, {3, 4, 6, 3});
}

}  // namespace bench
