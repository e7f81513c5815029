// A 3x3 convolution by Winograd's F(2x2, 3x3), which needs 16 products for every 36.

#include "ops/eigen/variant/panels.hpp"

namespace bench::eigen {
namespace {

// The channels that lie together in each of oneDNN's layouts for images.
constexpr int64_t kLanes = 8;
using Lanes = Eigen::Array<float, kLanes, 1>;
// The elements of a transformed tile.
constexpr int64_t kPoints = 16;
constexpr int64_t kTaps = 9;

// The one-dimensional transforms of the data and of a filter.
std::array<Lanes, 4> spread_data(const Lanes& a, const Lanes& b, const Lanes& c, const Lanes& d) {
  return {a - c, b + c, c - b, b - d};
}
std::array<float, 4> spread_filter(float a, float b, float c) {
  return {a, (a + b + c) / 2, (a - b + c) / 2, c};
}

// An image with its channels last, or in blocks of eight.
struct Image {
  Image(const Shape& shape, const Layout& layout)
      : channels(shape[1]),
        height(shape[2]),
        width(shape[3]),
        pixel_step(layout.name == "acdb" ? channels : kLanes),
        channel_step(layout.name == "acdb" ? 1 : height * width) {}

  // Negative outside the image.
  int64_t offset(int64_t sample, int64_t y, int64_t x) const {
    return y < 0 || y >= height || x < 0 || x >= width
               ? -1
               : (sample * channels * height * width) + (((y * width) + x) * pixel_step);
  }

  int64_t channels, height, width, pixel_step, channel_step;
};

// Each thread takes a few dozen tiles of 2x2 outputs at a time through all three steps, so that
// they stay in its cache.
class WinogradKernel : public Kernel {
 public:
  WinogradKernel(const KernelTraits& traits, const Request& request, const Convolution& op)
      : Kernel(traits),
        from_(request.in(), traits.inputs[0]),
        to_(request.out(), traits.outputs[0]),
        epilogue_(op.epilogue),
        threads_(request.threads),
        across_(divide_up(to_.width, 2)),
        down_(divide_up(to_.height, 2)),
        tiles_(request.in()[0] * down_ * across_),
        keeps_taps_(keeps_taps(request)) {}

  static constexpr int64_t kMostTiles = 60;

  // Few weights, which meet all tiles in few passes, are transformed as they are used. They then
  // take no more memory than a direct kernel's.
  static bool keeps_taps(const Request& request) {
    constexpr int64_t kMostPairs = 16'384;
    const Shape& out = request.out();
    const int64_t tiles = out[0] * divide_up(out[2], 2) * divide_up(out[3], 2);
    return divide_up(tiles, kMostTiles) * request.in()[1] * out[1] <= kMostPairs;
  }

  // From one point's matrix to the next. The gap keeps them out of each other's cache sets.
  static int64_t stride(int64_t depth) { return (kMostTiles * depth) + 80; }

  void pack(size_t input, float* plain, void* packed) const override {
    if (input != 1) {
      Kernel::pack(input, plain, packed);
      return;
    }
    auto* next = static_cast<float*>(packed);
    if (keeps_taps_) {
      for (int64_t tap = 0; tap < kTaps; ++tap)
        next = pack_panels(plain + tap, from_.channels, kTaps, to_.channels, kTaps * from_.channels,
                           next);
      return;
    }
    const auto pairs = static_cast<size_t>(to_.channels * from_.channels);
    std::vector<float> points(4 * pairs);
    for (size_t i = 0; i < 4; ++i) {
      for (size_t pair = 0; pair < pairs; ++pair) {
        const float* taps = plain + (9 * pair);
        const auto down = [&](size_t x) {
          return spread_filter(taps[x], taps[3 + x], taps[6 + x])[i];
        };
        const std::array<float, 4> row = spread_filter(down(0), down(1), down(2));
        for (size_t j = 0; j < 4; ++j) points[(j * pairs) + pair] = row[j];
      }
      for (size_t j = 0; j < 4; ++j)
        next =
            pack_panels(&points[j * pairs], from_.channels, 1, to_.channels, from_.channels, next);
    }
  }

  void run(const Buffers& buffers) override {
    const int64_t parts = divide_up(tiles_, kMostTiles * threads_) * threads_;
    const auto weights = static_cast<int64_t>(traits().inputs[1].bytes / sizeof(float)) /
                         (keeps_taps_ ? kTaps : kPoints);
    parallel_for(threads_, parts, [&](int64_t part, int thread) {
      const int64_t first = part * tiles_ / parts;
      const int64_t count = ((part + 1) * tiles_ / parts) - first;
      float* const points =
          static_cast<float*>(buffers.scratch) +
          (thread * static_cast<int64_t>(traits().scratch_bytes / sizeof(float)) / threads_);
      float* const sums = points + (kPoints * stride(from_.channels));
      float* const spare = sums + (kPoints * stride(to_.channels));
      for (int64_t i = 0; i < count; ++i)
        to_points(buffers.input(0), first + i, points + (i * from_.channels));
      for (int64_t point = 0; point < kPoints; ++point) {
        const PanelProduct product{count,
                                   from_.channels,
                                   to_.channels,
                                   points + (point * stride(from_.channels)),
                                   keeps_taps_
                                       ? point_of_taps(buffers.input(1), weights, point, spare)
                                       : buffers.input(1) + (point * weights),
                                   sums + (point * stride(to_.channels))};
        product.run(1);
      }
      for (int64_t i = 0; i < count; ++i) to_pixels(sums + (i * to_.channels), first + i, buffers);
    });
  }

 private:
  // What spread_filter gives for one point, from nine matrices of `size`. A corner is a tap itself.
  static const float* point_of_taps(const float* taps, int64_t size, int64_t point, float* spare) {
    const int64_t i = point / 4;
    const int64_t j = point % 4;
    const auto tap = [&](int64_t y, int64_t x) {
      return Eigen::ArrayXf::Map(taps + (((3 * y) + x) * size), size);
    };
    const float down = i == 1 ? 1 : -1;
    const float right = j == 1 ? 1 : -1;
    const auto row = [&](int64_t y) { return tap(y, 0) + (right * tap(y, 1)) + tap(y, 2); };
    const int64_t y = std::min<int64_t>(i, 2);
    const int64_t x = std::min<int64_t>(j, 2);
    auto result = Eigen::ArrayXf::Map(spare, size);
    if (i % 3 == 0 && j % 3 == 0) return tap(y, x).data();
    if (i % 3 == 0) {
      result = 0.5F * row(y);
    } else if (j % 3 == 0) {
      result = 0.5F * (tap(0, x) + (down * tap(1, x)) + tap(2, x));
    } else {
      result = 0.25F * (row(0) + (down * row(1)) + row(2));
    }
    return spare;
  }

  // The offsets of a square of pixels that begins `margin` before a tile.
  template <size_t Side>
  std::array<int64_t, Side * Side> pixels_of(const Image& image, int64_t tile,
                                             int64_t margin) const {
    std::array<int64_t, Side * Side> offsets{};
    const int64_t sample = tile / (down_ * across_);
    const int64_t top = (2 * (tile / across_ % down_)) - margin;
    const int64_t left = (2 * (tile % across_)) - margin;
    for (size_t at = 0; at < offsets.size(); ++at)
      offsets[at] = image.offset(sample, top + static_cast<int64_t>(at / Side),
                                 left + static_cast<int64_t>(at % Side));
    return offsets;
  }

  [[gnu::flatten]] void to_points(const float* image, int64_t tile, float* points) const {
    const std::array offsets = pixels_of<4>(from_, tile, 1);
    const int64_t step = stride(from_.channels);
    for (int64_t channel = 0; channel < from_.channels;
         channel += kLanes, image += kLanes * from_.channel_step) {
      const auto pixel = [&](size_t at) {
        return offsets[at] < 0 ? Lanes(Lanes::Zero()) : Lanes(Lanes::Map(image + offsets[at]));
      };
      const auto column = [&](size_t x) {
        return spread_data(pixel(x), pixel(4 + x), pixel(8 + x), pixel(12 + x));
      };
      const std::array columns = {column(0), column(1), column(2), column(3)};
#pragma GCC unroll 4
      for (size_t i = 0; i < 4; ++i) {
        const std::array row =
            spread_data(columns[0][i], columns[1][i], columns[2][i], columns[3][i]);
#pragma GCC unroll 4
        for (size_t j = 0; j < 4; ++j)
          Lanes::Map(points + (static_cast<int64_t>((4 * i) + j) * step) + channel) = row[j];
      }
    }
  }

  [[gnu::flatten]] void to_pixels(const float* sums, int64_t tile, const Buffers& buffers) const {
    const std::array offsets = pixels_of<2>(to_, tile, 0);
    const int64_t step = stride(to_.channels);
    const float* bias = epilogue_.has_bias(buffers.inputs.size()) ? buffers.input(2) : nullptr;
    const float* residual =
        epilogue_.adds_residual ? buffers.input(buffers.inputs.size() - 1) : nullptr;
    const bool rectifies = epilogue_.activation.has_value();
    float* const output = buffers.output();
    for (int64_t filter = 0; filter < to_.channels; filter += kLanes) {
      const auto row = [&](int64_t y) {
        const auto sum = [&](int64_t x) {
          return Lanes::Map(sums + (((4 * y) + x) * step) + filter);
        };
        return std::array<Lanes, 2>{sum(0) + sum(1) + sum(2), sum(1) - sum(2) - sum(3)};
      };
      const std::array rows = {row(0), row(1), row(2), row(3)};
#pragma GCC unroll 4
      for (size_t at = 0; at < 4; ++at) {
        if (offsets[at] < 0) continue;
        const size_t x = at % 2;
        const int64_t place = offsets[at] + (filter * to_.channel_step);
        Lanes value = at < 2 ? Lanes(rows[0][x] + rows[1][x] + rows[2][x])
                             : Lanes(rows[1][x] - rows[2][x] - rows[3][x]);
        if (bias != nullptr) value += Lanes::Map(bias + filter);
        if (residual != nullptr) value += Lanes::Map(residual + place);
        if (rectifies) value = value.max(0.F);
        Lanes::Map(output + place) = value;
      }
    }
  }

  Image from_;
  Image to_;
  Epilogue epilogue_;
  int threads_;
  int64_t across_;
  int64_t down_;
  int64_t tiles_;
  bool keeps_taps_;
};

bool is_plain_3x3(const Convolution& op) {
  const Window& window = op.window;
  const Shape ones = {1, 1};
  const std::optional<Activation>& activation = op.epilogue.activation;
  return op.groups == 1 && window.size == Shape{3, 3} && window.stride == ones &&
         window.dilation == ones && window.pad_before == ones && window.pad_after == ones &&
         (!activation ||
          (activation->function == Activation::Function::relu && activation->alpha == 0));
}

}  // namespace

KernelPointer select_own(const Request& request, const Convolution& op, KernelTraits direct) {
  // With fewer channels the transforms cost what the products save, and with fewer tiles the larger
  // weights do.
  constexpr int64_t kFewestChannels = 32;
  constexpr int64_t kFewestFilters = 64;
  constexpr int64_t kFewestTiles = 49;
  const auto suits = [](const Layout& layout) {
    return layout.name == "acdb" || layout.name == "aBcd8b";
  };
  if (!is_plain_3x3(op) || !suits(direct.inputs[0]) || !suits(direct.outputs[0])) return nullptr;
  const int64_t channels = request.in()[1];
  const int64_t filters = request.out()[1];
  if (channels < kFewestChannels || filters < kFewestFilters || channels % kLanes != 0 ||
      filters % kLanes != 0 ||
      divide_up(request.in()[2], 2) * divide_up(request.in()[3], 2) < kFewestTiles) {
    return nullptr;
  }
  direct.name = request.own_traits("winograd").name;
  direct.reproducer.clear();
  const bool keeps_taps = WinogradKernel::keeps_taps(request);
  direct.inputs[1] = panel_layout(channels, filters, keeps_taps ? kTaps : kPoints);
  direct.scratch_bytes =
      static_cast<size_t>(request.threads) *
      (byte_count({{kPoints, WinogradKernel::stride(channels) + WinogradKernel::stride(filters)}}) +
       (keeps_taps ? panel_layout(channels, filters).bytes : 0));
  return std::make_unique<WinogradKernel>(direct, request, op);
}

}  // namespace bench::eigen
