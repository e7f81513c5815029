#include "harness/engine/roofline.hpp"

#include <omp.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "harness/engine/pages.hpp"
#include "harness/system/clock.hpp"
#include "ops/eigen/backend.hpp"

namespace bench {
namespace {

constexpr int64_t kSmallestBytes = int64_t{16} << 10;
constexpr int64_t kLargestBytes = int64_t{64} << 20;
constexpr double kLongAttemptNs = 1e9;

// The best rate of a few attempts, in each of which every thread returns its amount of work.
template <typename Work>
double best_rate(int threads, int attempts, const Work& work) {
  double best = 0;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    double amount = 0;
    const int64_t start = now_ns();
#pragma omp parallel num_threads(threads) reduction(+ : amount)
    amount += work(omp_get_thread_num());
    best = std::max(best, amount / static_cast<double>(now_ns() - start));
    // Under a sanitizer or an emulator even the best attempt takes seconds, and more tell nothing.
    if (attempt > 0 && amount / best > kLongAttemptNs) break;
  }
  return best;
}

Roofline measure_anew(int threads) {
  const PeakLoops loops = peak_loops();
  Roofline roofline{
      best_rate(threads, 12, [&](int /*thread*/) { return loops.arithmetic(300'000); })};
  const Pages block(kLargestBytes);
  auto* const values = reinterpret_cast<float*>(block.data());
  std::fill_n(values, kLargestBytes / 4, 1.F);
  for (int64_t bytes = kSmallestBytes; bytes <= kLargestBytes; bytes *= 4) {
    const int64_t share = std::max<int64_t>(bytes / 4 / threads / 128, 1) * 128;
    const int64_t repeats = std::max<int64_t>(1, (kLargestBytes / 8) / bytes);
    roofline.bandwidth[bytes] = best_rate(threads, 3, [&](int thread) {
      for (int64_t i = 0; i < repeats; ++i) loops.read(values + (thread * share), share);
      return static_cast<double>(4 * share * repeats);
    });
  }
  return roofline;
}

// A roof must not be too low, so a size between two that were measured counts as the smaller.
double transfer_ns(const Roofline& roofline, int64_t bytes, int64_t working_set) {
  auto level = roofline.bandwidth.upper_bound(working_set);
  if (level != roofline.bandwidth.begin()) --level;
  return static_cast<double>(bytes) / level->second;
}

// One instruction multiplies four times as many bytes as floats, and twice as many bf16.
double speedup_of_type(const Row& row) {
  const std::string words =
      row.op + ' ' + row.kernel + ' ' + (row.inputs.size() > 1 ? row.inputs[1].layout : "");
  const auto has = [&](const char* word) { return words.find(word) != std::string::npos; };
  if (std::ranges::any_of(std::array{"int8", "s8", "u8", "i8", "I8", "QLinear", "QGemm", "Integer",
                                     "NBits", "q4_", "q5_", "q6_", "q8_"},
                          has))
    return 4;
  return has("bf16") ? 2 : 1;
}

}  // namespace

const Roofline& measure_roofline(int threads) {
  static std::map<int, Roofline> known;
  if (!known.contains(threads)) known[threads] = measure_anew(threads);
  return known[threads];
}

int64_t measure_page_fault_ns() {
  // Too few for a huge page.
  constexpr size_t kPages = 256;
  const auto page = static_cast<size_t>(::sysconf(_SC_PAGESIZE));
  return std::llround(1 / best_rate(1, 8, [&](int /*thread*/) {
                        void* const block = ::mmap(nullptr, kPages * page, PROT_READ | PROT_WRITE,
                                                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
                        for (size_t at = 0; block != MAP_FAILED && at < kPages; ++at)
                          static_cast<volatile char*>(block)[at * page] = 1;
                        ::munmap(block, kPages * page);
                        return static_cast<double>(kPages);
                      }));
}

void apply_roofline(const Roofline& roofline, CaseInfo& info) {
  info.environment.facts["peak_mflop_per_s"] = static_cast<int64_t>(1e3 * roofline.flops);
  info.environment.facts["memory_mb_per_s"] =
      static_cast<int64_t>(1e3 * roofline.bandwidth.rbegin()->second);
  int64_t weights = 0;
  for (const Row& row : info.rows) weights += row.cost.weight_bytes;
  if (info.memory) weights = info.memory->weight_bytes;
  for (Row& row : info.rows) {
    if (row.role != RowRole::layer) continue;
    const int64_t activations = row.cost.bytes - row.cost.weight_bytes;
    row.cost.compute_roof_ns =
        std::llround(static_cast<double>(row.cost.flops) / (roofline.flops * speedup_of_type(row)));
    // In place, an input and its output are one buffer.
    row.cost.memory_roof_ns = std::llround(transfer_ns(roofline, activations, activations / 2) +
                                           transfer_ns(roofline, row.cost.weight_bytes, weights));
  }
}

}  // namespace bench
