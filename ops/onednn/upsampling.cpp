#include "ops/onednn/upsampling.hpp"

#include <algorithm>
#include <cstring>

namespace bench::onednn {
namespace {

// The input's rows, of all samples, are taken a strip at a time.
struct Strips {
  explicit Strips(const Problem& problem)
      : filters(problem.shape(1)[0]),
        channels(problem.shape(1)[1]),
        down(problem.shape(1)[2]),
        taps(down * problem.shape(1)[3]),
        width(problem.shape(0)[3]),
        all_rows(problem.shape(0)[0] * problem.shape(0)[2]) {
    // So that a strip's outputs are still in the cache when they are copied.
    constexpr int64_t kMostOutputs = 131'072;
    rows = std::clamp<int64_t>(kMostOutputs / (width * taps * filters), 1, all_rows);
    while (all_rows % rows != 0) --rows;
  }

  Problem pointwise(bool has_bias) const {
    Problem problem{"",
                    Convolution{{{1, 1}, {1, 1}, {0, 0}, {0, 0}, {1, 1}}},
                    {},
                    {{{1, taps * filters, rows, width}}}};
    for (const Shape& shape : {Shape{1, channels, rows, width},
                               Shape{taps * filters, channels, 1, 1}, Shape{taps * filters}})
      problem.inputs.push_back({{shape}, plain_layout({shape})});
    if (!has_bias) problem.inputs.pop_back();
    return problem;
  }

  int64_t filters, channels, down, taps, width, all_rows, rows = 1;
};

class UpsamplingKernel : public Kernel {
 public:
  UpsamplingKernel(KernelTraits traits, const Strips& strips, std::unique_ptr<Kernel> pointwise)
      : Kernel(std::move(traits)), strips_(strips), pointwise_(std::move(pointwise)) {}

  void pack(size_t input, float* plain, void* packed) const override {
    if (input == 0) {
      Kernel::pack(input, plain, packed);
      return;
    }
    const bool is_bias = input == 2;
    const int64_t count = strips_.filters * (is_bias ? 1 : strips_.channels);
    std::vector<float> by_tap;
    by_tap.reserve(static_cast<size_t>(strips_.taps * count));
    for (int64_t tap = 0; tap < strips_.taps; ++tap) {
      for (int64_t at = 0; at < count; ++at)
        by_tap.push_back(plain[is_bias ? at : (at * strips_.taps) + tap]);
    }
    pointwise_->pack(input, by_tap.data(), packed);
  }

  void run(const Buffers& buffers) override {
    const KernelTraits& inner = pointwise_->traits();
    auto* const sums = static_cast<char*>(buffers.scratch);
    std::array<void*, 3> inputs{};
    std::ranges::copy(buffers.inputs, inputs.begin());
    const std::array<void*, 1> outputs = {sums};
    for (size_t strip = 0; strip < static_cast<size_t>(strips_.all_rows / strips_.rows); ++strip) {
      inputs[0] = static_cast<char*>(buffers.inputs[0]) + (strip * inner.inputs[0].bytes);
      pointwise_->run({std::span(inputs).first(buffers.inputs.size()), outputs,
                       sums + traits().scratch_bytes - inner.scratch_bytes});
      deal_out(sums, static_cast<char*>(buffers.outputs[0]) + (strip * inner.outputs[0].bytes));
    }
  }

 private:
  // Each row of a pixel's window is one piece, in its sums and in the output.
  void deal_out(const char* sums, char* output) const {
    const int64_t down = strips_.down;
    const int64_t width = strips_.width;
    const int64_t lines = strips_.rows * down;
    const auto piece =
        static_cast<int64_t>(pointwise_->traits().outputs[0].bytes) / (lines * width);
#pragma omp parallel for
    for (int64_t line = 0; line < lines; ++line) {
      for (int64_t x = 0; x < width; ++x) {
        const int64_t pixel = (line / down * width) + x;
        std::memcpy(output + (((line * width) + x) * piece),
                    sums + (((pixel * down) + (line % down)) * piece), static_cast<size_t>(piece));
      }
    }
  }

  Strips strips_;
  std::unique_ptr<Kernel> pointwise_;
};

bool has_adjoining_windows(const Deconvolution& op) {
  const Window& window = op.window;
  const Shape zeros = {0, 0};
  return op.groups == 1 && window.size == window.stride && window.dilation == Shape{1, 1} &&
         window.pad_before == zeros && window.pad_after == zeros;
}

}  // namespace

std::unique_ptr<Kernel> upsampling_kernel(
    const Request& request, const Deconvolution& op,
    const std::function<MaybeRecipe(const Problem& problem)>& recipe_for) {
  constexpr size_t kAlignment = 64;
  const Problem& problem = request.problem;
  if (!has_adjoining_windows(op) ||
      !std::ranges::all_of(std::span(problem.inputs).subspan(1), &Operand::is_fixed))
    return nullptr;
  const Strips strips(problem);
  const MaybeRecipe found = recipe_for(strips.pointwise(problem.inputs.size() > 2));
  if (!found || !found->traits.name.starts_with("brg")) return nullptr;
  const Type type = type_of(found->passes[0].primitive.src_desc(0));
  KernelTraits traits = found->traits;
  traits.name = "bench:upsampling:" + traits.name;
  traits.scratch_bytes += (traits.outputs[0].bytes + kAlignment - 1) / kAlignment * kAlignment;
  traits.inputs[0] = layout_of(channels_last_desc(problem.shape(0), type));
  traits.outputs[0] = layout_of(channels_last_desc(request.out(), type));
  for (Layout& constant : std::span(traits.inputs).subspan(1))
    constant = {"by tap, " + constant.name, constant.bytes, std::make_shared<int64_t>(strips.taps)};
  return std::make_unique<UpsamplingKernel>(traits, strips,
                                            make_primitive_kernel(request.context, *found));
}

}  // namespace bench::onednn
