// He et al., "Identity Mappings in Deep Residual Networks", with MXNet's layer names.

#include <fmt/format.h>

#include <array>

#include "networks/builder.hpp"
#include "networks/catalog.hpp"

namespace bench {
namespace {

constexpr float kEpsilon = 2e-5F;

struct Stage {
  int units;
  int64_t width;
  int64_t stride;
};

constexpr std::array<Stage, 4> kStages = {{{3, 256, 1}, {4, 512, 2}, {6, 1024, 2}, {3, 2048, 2}}};

// BatchNorm and ReLU, named "<prefix>bn<number>" and "<prefix>relu<number>".
ValueId activate(Builder& net, const std::string& prefix, int number, ValueId x) {
  x = net.batch_norm(fmt::format("{}bn{}", prefix, number), x, kEpsilon);
  return net.apply(fmt::format("{}relu{}", prefix, number), Activation{}, {x});
}

ValueId residual_branch(Builder& net, const std::string& unit, ValueId x, int64_t width,
                        int64_t stride) {
  x = net.convolution(unit + "conv1", x, {.channels = width / 4});
  x = net.convolution(unit + "conv2", activate(net, unit, 2, x),
                      {.channels = width / 4, .size = 3, .stride = stride, .pad = 1});
  return net.convolution(unit + "conv3", activate(net, unit, 3, x), {.channels = width});
}

}  // namespace

Graph make_resnet50_v2(const NetworkOptions& options) {
  Builder net;
  ValueId x = net.apply("id", Copy{}, {net.input("data", options.images())});
  x = net.batch_norm("bn_data", x, kEpsilon);
  x = net.convolution("conv0", x, {.channels = 64, .size = 7, .stride = 2, .pad = 3});
  x = net.max_pool("pooling0", activate(net, "", 0, x), {.size = 3, .stride = 2, .pad = 1});

  int stage_number = 0;
  int additions = 0;
  for (const auto& [units, width, first_stride] : kStages) {
    ++stage_number;
    for (int unit_number = 1; unit_number <= units; ++unit_number) {
      const std::string unit = fmt::format("stage{}_unit{}_", stage_number, unit_number);
      const int64_t stride = unit_number == 1 ? first_stride : 1;
      const ValueId active = activate(net, unit, 1, x);
      const ValueId branch = residual_branch(net, unit, active, width, stride);
      if (unit_number == 1) {
        x = net.convolution(unit + "sc", active, {.channels = width, .stride = stride});
      }
      x = net.apply(fmt::format("_plus{}", additions++), Binary{}, {branch, x});
    }
  }

  x = net.global_average_pool("pool1", activate(net, "", 1, x));
  x = net.fully_connected("fc1", net.flatten("flatten0", x), 1000);
  return net.finish({net.softmax_output("softmax", x)});
}

}  // namespace bench
