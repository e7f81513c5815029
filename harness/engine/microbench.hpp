#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/engine/prepared.hpp"

namespace bench {

// A case whose distinct layers are to be timed one by one.
struct Microcase {
  // Goes before the names of its benchmarks, unless it is empty.
  std::string prefix;
  std::function<Prepared()> prepare;
  // If not empty, only this layer.
  std::string layer{};
};

// Runs Google Benchmark with its own `flags`. It prints to standard output.
void run_microbenchmarks(const std::vector<Microcase>& cases, std::vector<std::string> flags);

}  // namespace bench
