// Ronneberger et al., "U-Net", in the padded form with BatchNorm that segments brain scans in Buda
// et al.

#include <fmt/format.h>

#include "networks/builder.hpp"
#include "networks/catalog.hpp"

namespace bench {
namespace {

ValueId convolve_twice(Builder& net, const std::string& name, ValueId x, int64_t channels) {
  for (const char* number : {"1", "2"}) {
    x = net.convolution(name + ".conv" + number, x, {channels, 3, 1, 1});
    x = net.relu(name + ".relu" + number, net.batch_norm(name + ".norm" + number, x));
  }
  return x;
}

ValueId unet_level(Builder& net, ValueId x, int level, int64_t channels) {
  constexpr int kLevels = 4;
  if (level > kLevels) return convolve_twice(net, "bottleneck", x, channels);
  const ValueId skip = convolve_twice(net, fmt::format("encoder{}", level), x, channels);
  x = unet_level(net, net.max_pool(fmt::format("pool{}", level), skip, {}), level + 1,
                 2 * channels);
  x = net.deconvolution(fmt::format("upconv{}", level), x,
                        {.channels = channels, .size = 2, .stride = 2, .bias = true});
  return convolve_twice(net, fmt::format("decoder{}", level),
                        net.apply(fmt::format("concat{}", level), Concat{1}, {x, skip}), channels);
}

}  // namespace

Graph make_unet(const NetworkOptions& options) {
  Builder net;
  const ValueId x = unet_level(net, net.input("data", options.images(256)), 1, 32);
  return net.finish({net.apply("sigmoid", Activation{Activation::Function::sigmoid},
                               {net.convolution("conv", x, {.channels = 1, .bias = true})})});
}

}  // namespace bench
