// The Google Benchmark suite of suites.py. The benchmark whose number is in $SLOWER does 5% more.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace {

size_t amount(const benchmark::State& state, int64_t usual) {
  const char* const slower = std::getenv("SLOWER");
  const bool is_slower = slower != nullptr && std::to_string(state.range(0)) == slower;
  return static_cast<size_t>(is_slower ? usual + (usual / 20) : usual);
}

template <typename Call>
void time_calls(benchmark::State& state, Call call) {
  while (state.KeepRunning()) benchmark::DoNotOptimize(call());
}

void arithmetic(benchmark::State& state) {
  time_calls(state, [count = amount(state, 2000 * (1 + state.range(0)))] {
    double sum = 0;
    for (size_t at = 0; at < count; ++at) sum = std::sqrt(sum + static_cast<double>(at));
    return sum;
  });
}

void sorting(benchmark::State& state) {
  std::vector<uint32_t> given(100 * static_cast<size_t>(state.range(0)));
  std::ranges::generate(given, std::mt19937(1));
  time_calls(state, [&given, count = amount(state, 20)] {
    std::vector<uint32_t> values;
    for (size_t at = 0; at < count; ++at) std::ranges::sort(values = given);
    return values[0];
  });
}

// From 2 to 40 MB.
void streaming(benchmark::State& state) {
  const std::vector<int64_t> values(amount(state, 250'000 * (state.range(0) - 69)), 1);
  time_calls(state,
             [&values] { return std::accumulate(values.begin(), values.end(), int64_t{0}); });
}

void waiting(benchmark::State& state) {
  time_calls(state, [time = amount(state, 1000 * (state.range(0) - 87))] {
    std::this_thread::sleep_for(std::chrono::microseconds(time));
    return 0;
  });
}

}  // namespace

BENCHMARK(arithmetic)->DenseRange(0, 49);
BENCHMARK(sorting)->DenseRange(50, 69);
BENCHMARK(streaming)->DenseRange(70, 89);
BENCHMARK(waiting)->DenseRange(90, 99);
BENCHMARK_MAIN();
