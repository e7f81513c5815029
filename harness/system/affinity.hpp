#pragma once

#include <sys/types.h>

#include <span>
#include <vector>

namespace bench {

// The CPUs that the process was started with, from `first` upwards and then those below it.
// A second thread of a core comes after the first of every core.
std::vector<size_t> usable_cpus(size_t first = 0);

// Thread 0 is the caller. False if the system refuses.
bool bind_to_cpus(pid_t thread, std::span<const size_t> cpus);
inline bool bind_to_cpu(pid_t thread, size_t cpu) { return bind_to_cpus(thread, {&cpu, 1}); }

}  // namespace bench
