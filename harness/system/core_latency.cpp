#include "harness/system/core_latency.hpp"

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

#include "harness/system/affinity.hpp"
#include "harness/system/clock.hpp"

namespace bench {
namespace {

constexpr int kBatches = 9;
constexpr int kExchanges = 500;
constexpr int64_t kTimeoutNs = 50'000'000;

// A counter that two threads raise in turns.
class PingPong {
 public:
  // Returns the time of an exchange in each batch that was finished.
  std::vector<double> play(int first_turn, size_t cpu) {
    std::vector<double> times;
    if (!bind_to_cpu(0, cpu)) return times;
    for (int batch = 0, turn = first_turn; batch < kBatches; ++batch) {
      const int64_t start = now_ns();
      for (int exchange = 0; exchange < kExchanges; ++exchange, turn += 2) {
        if (!wait_for(turn)) return times;
        count_.store(turn + 1, std::memory_order_relaxed);
      }
      times.push_back(static_cast<double>(now_ns() - start) / kExchanges);
    }
    return times;
  }

 private:
  bool wait_for(int turn) const {
    // Rarely, since reading the clock takes as long as an exchange.
    constexpr int64_t kSpinsPerClock = 1 << 14;
    for (int64_t spins = 1; count_.load(std::memory_order_relaxed) != turn; ++spins) {
      if (spins % kSpinsPerClock == 0 && now_ns() > deadline_) return false;
    }
    return true;
  }

  std::atomic<int> count_ = 0;
  int64_t deadline_ = now_ns() + kTimeoutNs;
};

}  // namespace

std::optional<double> measure_core_latency() {
  const std::vector<size_t> cpus = usable_cpus();
  if (cpus.size() < 2) return std::nullopt;
  PingPong ping_pong;
  std::vector<double> times;
  {
    const std::jthread first([&] { times = ping_pong.play(0, cpus[0]); });
    const std::jthread second([&] { ping_pong.play(1, cpus[1]); });
  }
  if (times.empty()) return std::nullopt;
  return std::ranges::min(times);
}

}  // namespace bench
