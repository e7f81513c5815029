#pragma once

#include <sys/types.h>

#include <algorithm>
#include <chrono>

#include "harness/system/clock.hpp"
#include "harness/system/process.hpp"

namespace bench {

inline constexpr int64_t kLooksPerRun = 100;
inline constexpr int64_t kLongestGapNs = 4'000'000;

// What one run of a command took, with all that it started.
struct RunCost {
  int64_t start_ns = 0;
  int64_t wall_ns = 0;
  int64_t cpu_ns = 0;
  // While nothing of it wanted a core.
  int64_t idle_ns = 0;
  int64_t peak_bytes = 0;
  // How many of its threads wanted a core, on average, while any did.
  double parallelism = 1;
  // Whether `cpu_ns` may lack some of its children.
  bool ignores_children = false;

  // On one core: the wall clock, less the time for which others had that core.
  int64_t own_ns() const { return cpu_ns + idle_ns; }

  // The time that the gaps between looks can explain.
  int64_t slack_ns() const { return kLongestGapNs + (wall_ns / kLooksPerRun); }
  int64_t sure_idle_ns() const { return std::max<int64_t>(idle_ns - slack_ns(), 0); }
};

// The waits of a process that has ended are lost, so this looks at the processes while they run.
class RunWatch {
 public:
  // Returns how long to wait for the next look, which is about a hundredth of the run so far.
  std::chrono::nanoseconds look(pid_t supervisor);

  RunCost cost(const Exit& exit) const;

 private:
  int64_t start_ns_ = now_ns();
  int64_t last_ns_ = start_ns_;
  int runnable_ = 1;
  int64_t idle_ns_ = 0;
  // What the last look added to it for finding the command newly idle.
  int64_t last_idle_ns_ = 0;
  // Summed over the threads.
  int64_t runnable_ns_ = 0;
  int64_t peak_bytes_ = 0;
  bool ignores_children_ = false;
};

}  // namespace bench
