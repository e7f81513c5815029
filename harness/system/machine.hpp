#pragma once

#include <sched.h>

#include <cstdint>
#include <istream>
#include <string>

#include "base/files.hpp"

namespace bench {

#ifdef __aarch64__
inline constexpr bool kIsArm = true;
#else
inline constexpr bool kIsArm = false;
#endif

// The first three make the kind of machine, under which baselines are stored.
struct Machine {
  std::string cpu;
  // The hardware's vector extensions, whatever cap a library runs under.
  std::string instruction_sets;
  // As affinity and the container allow.
  int cores = 1;
  uint64_t memory_bytes = 0;
};

const Machine& this_machine();

// The kinds of core among `cpus` and their vector extensions, from the text of /proc/cpuinfo.
Machine processors_in(std::istream& cpuinfo, const cpu_set_t& cpus);

// A process's "VmRSS" or "VmHWM"; 0 if the system does not tell.
int64_t resident_bytes(const std::string& key, const Path& process = "/proc/self");

// The CPUs that the process was started with. Under OMP_PROC_BIND the OpenMP runtime narrows the
// main thread to one before main() begins, so the system's present answer would be wrong.
const cpu_set_t& starting_cpus();

}  // namespace bench
