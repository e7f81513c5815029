#include "harness/system/controls.hpp"

#include <algorithm>
#include <cstring>

#include "harness/system/clock.hpp"

namespace bench {
namespace {

constexpr size_t kBeyondCaches = size_t{96} << 20;
constexpr size_t kWithinFirstCache = size_t{16} << 10;

double best_scan_ns(const char* bytes, size_t size, int repeats) {
  // Through a volatile pointer, or the compiler would drop a search whose result is unused.
  const void* (*const volatile search)(const void*, int, size_t) = std::memchr;
  int64_t best = INT64_MAX;
  for (int attempt = 0; attempt < 3; ++attempt) {
    const int64_t start = now_ns();
    for (int i = 0; i < repeats; ++i) search(bytes, 0, size);
    best = std::min(best, now_ns() - start);
  }
  return static_cast<double>(best);
}

}  // namespace

Controls::Controls() : block_(kBeyondCaches, 1) {}

void Controls::measure_into(Samples& side) const {
  side.controls["memory"].push_back(best_scan_ns(block_.data(), block_.size(), 1));
  side.controls["core"].push_back(best_scan_ns(block_.data(), kWithinFirstCache, 4000));
}

}  // namespace bench
