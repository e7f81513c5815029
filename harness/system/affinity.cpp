#include "harness/system/affinity.hpp"

#include <fmt/format.h>

#include <fstream>
#include <set>

#include "harness/system/machine.hpp"

namespace bench {

std::vector<size_t> usable_cpus(size_t first) {
  std::vector<size_t> cpus;
  for (size_t offset = 0; offset < CPU_SETSIZE; ++offset) {
    const size_t cpu = (first + offset) % CPU_SETSIZE;
    if (CPU_ISSET(cpu, &starting_cpus())) cpus.push_back(cpu);
  }
  std::set<size_t> cores;
  std::vector<size_t> siblings;
  std::erase_if(cpus, [&](size_t cpu) {
    // The file lists the threads of the CPU's core, the lowest first.
    size_t core = cpu;
    std::ifstream(
        fmt::format("/sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu)) >>
        core;
    if (cores.insert(core).second) return false;
    siblings.push_back(cpu);
    return true;
  });
  cpus.insert(cpus.end(), siblings.begin(), siblings.end());
  return cpus;
}

bool bind_to_cpus(pid_t thread, std::span<const size_t> cpus) {
  cpu_set_t set{};
  for (const size_t cpu : cpus) CPU_SET(cpu, &set);
  return ::sched_setaffinity(thread, sizeof set, &set) == 0;
}

}  // namespace bench
