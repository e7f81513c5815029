#include "tests/support/samples.hpp"

#include <cmath>
#include <random>

#include "base/error.hpp"
#include "harness/engine/profiler.hpp"
#include "harness/system/program.hpp"

namespace bench::test {

Path fixture(const std::string& name) { return Path(BENCH_SOURCE_DIR) / "tests/fixtures" / name; }
Path shared(const std::string& name) { return Path(BENCH_SOURCE_DIR) / "../shared" / name; }

bool has_shared() {
  if (exists(shared(""))) return true;
  if (process_variables()["CI"] == "true") fail("CI needs the folder '{}'.", shared("").string());
  return false;
}

std::string error_of(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return {};
}

CaseSpec spec_of(const Strings& options) { return expand_sweeps(options).at(0); }

Case steady_case(const std::vector<LayerTime>& layers) {
  Case result{.info = {.id = "net"}, .rounds = {{}}};
  for (const LayerTime& layer : layers) {
    result.info.rows.push_back({.name = layer.name,
                                .label = "label of " + layer.name,
                                .op = layer.op,
                                .kernel = "jit:avx2"});
  }
  std::vector<int64_t> stamps = {0};
  for (int iteration = 0; iteration < 3; ++iteration) {
    stamps = {stamps.back()};
    for (const LayerTime& layer : layers)
      stamps.push_back(stamps.back() + std::llround(layer.ms * 1e6));
    result.rounds[0].iterations.push_back(iteration_from_stamps(stamps));
  }
  return result;
}

Samples steady_side(const std::vector<LayerTime>& layers, size_t rounds, double noise,
                    unsigned seed) {
  std::mt19937 random(seed);
  Samples side;
  for (size_t round = 0; round < rounds; ++round) {
    std::vector<LayerTime> noisy = layers;
    for (LayerTime& layer : noisy)
      layer.ms *= 1 + (noise * static_cast<double>(random() % 1000) / 1000);
    side.add(steady_case(noisy));
  }
  return side;
}

}  // namespace bench::test
