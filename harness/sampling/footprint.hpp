#pragma once

#include "harness/runtimes/worker.hpp"
#include "harness/system/accesses.hpp"

namespace bench {

// What one side did in its rehearsal, alone and as its user would run it.
struct Footprint {
  Capabilities capabilities{};
  Usage usage{};
  // Only the user's own code is traced.
  bool is_users_code = false;
  Accesses accesses{};
  // Files that the other side wrote, and that this one only read.
  std::set<Path> borrowed{};
  // Files that each side makes in its own way under one name. See MadeFiles.
  std::set<Path> own_versions{};
  // See Accesses. It depends on the files as the rehearsal left them.
  bool would_meet_itself = false;
  double start_seconds = 0;
  // One round: its calls in order, its outputs, and its metrics, among them its first call.
  Samples samples{};
  // If it is another harness's suite.
  std::vector<BenchmarkRun> benchmarks{};

  const std::vector<double>& times() const { return samples.total.at(0).values; }
  // 0 if it was not measured.
  double metric(std::string_view name) const {
    return samples.metrics.contains(name) ? samples.metrics.at(name).at(0) : 0;
  }
};

// The base's and the head's.
using Footprints = std::array<Footprint, 2>;

}  // namespace bench
