#include "ops/eigen/variant/panels.hpp"

namespace bench::eigen {
namespace {

using Packet = Eigen::internal::packet_traits<float>::type;

constexpr int64_t kPacketSize = Eigen::internal::packet_traits<float>::size;
// The sums of a tile fill three quarters of the registers, of which AVX-512 and Arm have 32.
constexpr int64_t kPackets = kPacketSize == 16 || EIGEN_ARCH_ARM64 ? 4 : 2;
constexpr int64_t kTileRows = 6;
constexpr int64_t kPanelWidth = kPackets * kPacketSize;

using TileRow = std::array<float, kPanelWidth>;

struct Tile {
  const float* data;
  const float* panel;
  // At each step of the sum, one more stride from here on is fetched.
  const float* ahead;
  int64_t ahead_stride;
  int64_t depth;
  TileRow* sums;
};

template <size_t Rows>
void multiply_tile(const Tile& tile) {
  using namespace Eigen::internal;
  // An std::array would drop the alignment that a packet's type asks for.
  Packet sums[Rows][kPackets];  // NOLINT(*-avoid-c-arrays)
#pragma GCC unroll 24
  for (size_t at = 0; at < Rows * kPackets; ++at)
    sums[at / kPackets][at % kPackets] = pset1<Packet>(0);
  const int64_t depth = tile.depth;
  const float* panel = tile.panel;
  const float* ahead = tile.ahead;
  for (const float* data = tile.data; data < tile.data + depth;
       ++data, panel += kPanelWidth, ahead += tile.ahead_stride) {
    __builtin_prefetch(ahead, 0, 2);

#pragma GCC unroll 6
    for (size_t row = 0; row < Rows; ++row) {
      const Packet factor = pset1<Packet>(data[static_cast<int64_t>(row) * depth]);
#pragma GCC unroll 4
      for (int64_t i = 0; i < kPackets; ++i)
        sums[row][i] = pmadd(factor, ploadu<Packet>(panel + (i * kPacketSize)), sums[row][i]);
    }
  }
#pragma GCC unroll 24
  for (size_t at = 0; at < Rows * kPackets; ++at)
    pstoreu(&tile.sums[at / kPackets][at % kPackets * kPacketSize],
            sums[at / kPackets][at % kPackets]);
}

// `Part` is a whole row of a tile, or the start of one.
template <typename Part>
void finish_row(const PanelProduct& p, int64_t row, int64_t column, int64_t length, float* sums) {
  auto values = Part::Map(sums, length);
  const int64_t at = (row * p.width) + column;
  if (p.bias != nullptr) values += Part::Map(p.bias + column, length);
  if (p.addend != nullptr) values += Part::Map(p.addend + at, length);
  if (p.activation != nullptr) {
    activate(*p.activation, sums, p.result + at, length);
  } else {
    Part::Map(p.result + at, length) = values;
  }
}

void run_tile(const PanelProduct& p, int64_t panel, int64_t tile, int64_t tiles) {
  constexpr std::array kKernels = {multiply_tile<1>, multiply_tile<2>, multiply_tile<3>,
                                   multiply_tile<4>, multiply_tile<5>, multiply_tile<6>};

  const int64_t first = tile * p.rows / tiles;
  const int64_t count = ((tile + 1) * p.rows / tiles) - first;
  const float* weights = p.panels + (panel * p.depth * kPanelWidth);
  // The tiles share out the fetching of the next panel. A lone tile reads one stream, which the CPU
  // fetches better by itself.
  const int64_t share = tiles == 1 ? 0 : divide_up(kPanelWidth, tiles);
  const int64_t lead =
      tiles == 1 ? 0 : p.depth * (kPanelWidth + std::min(tile * share, kPanelWidth - share));
  alignas(64) std::array<TileRow, kTileRows>
      sums;  // NOLINT(*-member-init): the kernel writes them.
  kKernels[static_cast<size_t>(count) - 1](
      {p.data + (first * p.depth), weights, weights + lead, share, p.depth, sums.data()});
  const int64_t length = std::min(kPanelWidth, p.width - (panel * kPanelWidth));
  for (int64_t row = 0; row < count; ++row) {
    (length == kPanelWidth ? finish_row<Eigen::Array<float, kPanelWidth, 1>>
                           : finish_row<Eigen::ArrayXf>)(p, first + row, panel * kPanelWidth,
                                                         length,
                                                         sums[static_cast<size_t>(row)].data());
  }
}

class PanelKernel : public Kernel {
 public:
  PanelKernel(KernelTraits traits, const Request& request, const FullyConnected& op)
      : Kernel(std::move(traits)),
        epilogue_(op.epilogue),
        sizes_{element_count(request.in()) / request.in(1)[1], request.in(1)[1], request.in(1)[0]},
        threads_(request.team_for(element_count(request.in(1)))) {}

  void pack(size_t input, float* plain, void* packed) const override {
    if (input == 1) {
      pack_panels(plain, sizes_.depth, 1, sizes_.width, sizes_.depth, static_cast<float*>(packed));
    } else {
      Kernel::pack(input, plain, packed);
    }
  }

  void run(const Buffers& buffers) override {
    const size_t inputs = buffers.inputs.size();
    const PanelProduct product{sizes_.rows,
                               sizes_.depth,
                               sizes_.width,
                               buffers.input(0),
                               buffers.input(1),
                               buffers.output(),
                               epilogue_.has_bias(inputs) ? buffers.input(2) : nullptr,
                               epilogue_.adds_residual ? buffers.input(inputs - 1) : nullptr,
                               epilogue_.activation ? &*epilogue_.activation : nullptr};
    product.run(threads_);
  }

 private:
  Epilogue epilogue_;
  PanelProduct sizes_;
  int threads_;
};

}  // namespace

Layout panel_layout(int64_t depth, int64_t width, int64_t copies) {
  return {"panels", byte_count({{copies, depth, divide_up(width, kPanelWidth), kPanelWidth}}),
          std::make_shared<int64_t>(kPanelWidth)};
}

float* pack_panels(const float* from, int64_t depth, int64_t depth_stride, int64_t width,
                   int64_t width_stride, float* to) {
  for (int64_t first = 0; first < width; first += kPanelWidth) {
    for (int64_t step = 0; step < depth; ++step) {
      for (int64_t output = first; output < first + kPanelWidth; ++output)
        *to++ = output < width ? from[(step * depth_stride) + (output * width_stride)] : 0;
    }
  }
  return to;
}

// Many rows go in blocks that stay in the cache while all panels pass.
void PanelProduct::run(int threads) const {
  constexpr int64_t kBlockRows = 256;
  const int64_t blocks = divide_up(rows, kBlockRows);
  const int64_t panel_count = divide_up(width, kPanelWidth);
  for (int64_t block = 0; block < blocks; ++block) {
    const int64_t first = block * rows / blocks;
    PanelProduct part = *this;
    part.rows = ((block + 1) * rows / blocks) - first;
    part.data += first * depth;
    part.result += first * width;
    if (addend != nullptr) part.addend += first * width;
    const int64_t tiles = divide_up(part.rows, kTileRows);
    parallel_for(threads, threads, [&](int64_t share, int /*thread*/) {
      const int64_t begin = share * panel_count * tiles / threads;
      const int64_t end = (share + 1) * panel_count * tiles / threads;
      for (int64_t at = begin; at < end; ++at) {
        const int64_t task = backwards ? begin + end - 1 - at : at;
        run_tile(part, task / tiles, task % tiles, tiles);
      }
    });
  }
}

// Narrow layers would leave much of a panel empty.
KernelPointer select_own(const Request& request, const FullyConnected& op) {
  if (request.in(1)[0] < 2 * kPanelWidth) return nullptr;
  KernelTraits traits = request.own_traits("gemm");
  traits.inputs[1] = panel_layout(request.in(1)[1], request.in(1)[0]);
  if (op.epilogue.adds_residual) traits.in_place = traits.inputs.size() - 1;
  return std::make_unique<PanelKernel>(traits, request, op);
}

}  // namespace bench::eigen
