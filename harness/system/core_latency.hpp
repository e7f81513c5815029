#pragma once

#include <optional>

namespace bench {

// The nanoseconds in which a thread on one of the first two usable CPUs answers one on the other.
// None if there is one CPU, or they were too busy to run side by side. Takes 50 ms at most.
std::optional<double> measure_core_latency();

}  // namespace bench
