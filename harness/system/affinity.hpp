#pragma once

#include <sys/types.h>

#include <span>
#include <vector>

#include "base/files.hpp"

namespace bench {

inline constexpr const char* kCpuTopology = "/sys/devices/system/cpu";

// The CPUs that the process was started with, from `first` upwards and then those below it.
// A second thread of a core comes after the first of every core.
std::vector<size_t> usable_cpus(size_t first = 0);

// Those of them on which jobs can be timed side by side: one thread of each core that is of the
// first one's kind. `topology` is the folder that describes the CPUs.
std::vector<size_t> like_cores_among(std::vector<size_t> cpus, const Path& topology = kCpuTopology);

// Thread 0 is the caller. False if the system refuses.
bool bind_to_cpus(pid_t thread, std::span<const size_t> cpus);
inline bool bind_to_cpu(pid_t thread, size_t cpu) { return bind_to_cpus(thread, {&cpu, 1}); }

}  // namespace bench
