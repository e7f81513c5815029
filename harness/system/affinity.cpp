#include "harness/system/affinity.hpp"

#include <fmt/format.h>

#include <fstream>
#include <set>

#include "harness/system/machine.hpp"

namespace bench {

namespace {

size_t topology_number(const Path& topology, size_t cpu, const char* file, size_t otherwise) {
  size_t number = 0;
  return std::ifstream(topology / fmt::format("cpu{}", cpu) / file) >> number ? number : otherwise;
}

// Removes the second threads of cores, and returns them.
std::vector<size_t> remove_siblings(std::vector<size_t>& cpus, const Path& topology) {
  std::set<size_t> cores;
  std::vector<size_t> siblings;
  std::erase_if(cpus, [&](size_t cpu) {
    // The file lists the threads of the CPU's core, the lowest first.
    if (cores.insert(topology_number(topology, cpu, "topology/thread_siblings_list", cpu)).second)
      return false;
    siblings.push_back(cpu);
    return true;
  });
  return siblings;
}

}  // namespace

std::vector<size_t> usable_cpus(size_t first) {
  std::vector<size_t> cpus;
  for (size_t offset = 0; offset < CPU_SETSIZE; ++offset) {
    const size_t cpu = (first + offset) % CPU_SETSIZE;
    if (CPU_ISSET(cpu, &starting_cpus())) cpus.push_back(cpu);
  }
  const std::vector<size_t> siblings = remove_siblings(cpus, kCpuTopology);
  cpus.insert(cpus.end(), siblings.begin(), siblings.end());
  return cpus;
}

std::vector<size_t> like_cores_among(std::vector<size_t> cpus, const Path& topology) {
  // Cores of one kind may differ in their top speed, so their cache and their model tell.
  const auto kind_of = [&](size_t cpu) {
    std::string model;
    std::ifstream(topology / fmt::format("cpu{}/regs/identification/midr_el1", cpu)) >> model;
    return std::tuple(model, topology_number(topology, cpu, "cache/index0/size", 0),
                      topology_number(topology, cpu, "cache/index2/size", 0));
  };
  remove_siblings(cpus, topology);
  std::erase_if(cpus,
                [&, first = kind_of(cpus.at(0))](size_t cpu) { return kind_of(cpu) != first; });
  return cpus;
}

bool bind_to_cpus(pid_t thread, std::span<const size_t> cpus) {
  cpu_set_t set{};
  for (const size_t cpu : cpus) CPU_SET(cpu, &set);
  return ::sched_setaffinity(thread, sizeof set, &set) == 0;
}

}  // namespace bench
