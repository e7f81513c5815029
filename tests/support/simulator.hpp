#pragma once

#include "harness/cases/judge_options.hpp"

namespace bench::test {

// What one side does in each call. Times are milliseconds on a quiet machine.
struct SimulatedProgram {
  double cpu_ms = 20;
  // The work is spread unevenly over so many.
  size_t layers = 1;
  // Multiplies the work of the layer that is nearest to 1% of the time.
  double layer_factor = 1;
  double sleep_ms = 0;
  // After its work, it spins until so long after the call began.
  double deadline_ms = 0;
  // The part of the work that a pool spreads over two cores, unless it is held to one thread.
  double parallel_share = 0;
  // More work, in every so many calls. Unless `is_periodic`, chance picks them.
  size_t rare_every = 0;
  double rare_ms = 0;
  bool is_periodic = true;
  // Multiplies the work of all calls after so many.
  size_t late_after = 0;
  double late_factor = 1;
  double start_seconds = 1;
  // The deviation of the speed that a start draws for its whole life. One in ten loses 5% more.
  double luck = 0.007;
};

enum class Load : uint8_t {
  quiet,
  // Two or three jobs want each core, and neighbours change its speed.
  loaded,
};

struct MachineKind {
  MachineKind(Load its_load, size_t core_count = 2) : load(its_load), cores(core_count) {}

  Load load;
  size_t cores;
};

// One whole gate, with the real planner and judge, on a simulated machine and clock.
Outcome simulate_gate(const SimulatedProgram& base, const SimulatedProgram& head, MachineKind kind,
                      unsigned seed, const JudgeOptions& options = {});

struct GateCounts {
  int passed = 0;
  int failed = 0;
  // Without a verdict: those that a pull request lets through, and those that it does not.
  int tolerated = 0;
  int withheld = 0;
  double seconds = 0;
  double rounds = 0;
};

// Sums over the gates with the seeds from `first_seed` on.
GateCounts simulate_gates(const SimulatedProgram& base, const SimulatedProgram& head,
                          MachineKind kind, unsigned count, const JudgeOptions& options = {},
                          unsigned first_seed = 0);

}  // namespace bench::test
