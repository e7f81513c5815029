#include "harness/system/machine.hpp"

#include <fmt/ranges.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <vector>

#include "harness/system/limits.hpp"

namespace bench {
namespace {

cpu_set_t cpus_at_start;

void note_starting_cpus() { ::sched_getaffinity(0, sizeof cpus_at_start, &cpus_at_start); }

// Entries of this section run before the constructors of any shared library.
[[gnu::section(".preinit_array"), gnu::used]] void (*const kBeforeLibraries)() = note_starting_cpus;

using CpuEntries = std::map<std::string, std::string>;

// Of those among `cpus`, or of all if it lists none of them, as in some containers.
std::vector<CpuEntries> read_processors(std::istream& cpuinfo, const cpu_set_t& cpus) {
  std::vector<CpuEntries> all;
  for (std::string line; std::getline(cpuinfo, line);) {
    const size_t colon = line.find(": ");
    if (colon == std::string::npos) continue;
    const std::string key = line.substr(0, line.find_last_not_of(" \t", colon - 1) + 1);
    if (key == "processor" || all.empty()) all.emplace_back();
    all.back()[key] = line.substr(colon + 2);
  }
  std::vector<CpuEntries> usable = all;
  std::erase_if(usable, [&](CpuEntries& each) {
    return !CPU_ISSET(std::strtoul(each["processor"].c_str(), nullptr, 10), &cpus);
  });
  return usable.empty() ? all : usable;
}

std::string arm_model(const std::string& implementer, const std::string& part) {
  const CpuEntries cores = {
      {"0xd03", "Cortex-A53"},  {"0xd05", "Cortex-A55"},  {"0xd08", "Cortex-A72"},
      {"0xd0b", "Cortex-A76"},  {"0xd0c", "Neoverse N1"}, {"0xd40", "Neoverse V1"},
      {"0xd49", "Neoverse N2"}, {"0xd4f", "Neoverse V2"}, {"0xd84", "Neoverse V3"}};
  return implementer == "0x41" && cores.contains(part)
             ? "Arm " + cores.at(part)
             : fmt::format("Arm {} part {}", implementer, part);
}

// Clouds give several generations one name, so the model's numbers are part of it.
std::string cpu_model(CpuEntries& info) {
  if (info.contains("CPU part")) return arm_model(info["CPU implementer"], info["CPU part"]);
  const std::string& name = info["model name"];
  if (name.empty()) return "unknown CPU";
  return fmt::format("{} ({}.{})", name.substr(0, name.find(" @ ")), info["cpu family"],
                     info["model"]);
}

// A fixed list: the other flags come and go with kernels and microcode.
std::string vector_extensions(const std::string& flags) {
  std::istringstream words(flags);
  const std::set<std::string> present(std::istream_iterator<std::string>(words), {});
  std::vector<std::string> sets = {
      "sse4_1",      "avx",         "avx2",     "fma",      "avx_vnni", "avx512f", "avx512_vnni",
      "avx512_bf16", "avx512_fp16", "amx_bf16", "amx_int8", "asimd",    "asimddp", "i8mm",
      "bf16",        "asimdhp",     "sve",      "sve2",     "sme"};
  std::erase_if(sets, [&](const std::string& set) { return !present.contains(set); });
  return fmt::format("{}", fmt::join(sets, " "));
}

Machine examine_machine() {
  std::ifstream cpuinfo("/proc/cpuinfo");
  Machine machine = processors_in(cpuinfo, cpus_at_start);
  const ContainerLimits limits = container_limits();
  int cores = CPU_COUNT(&cpus_at_start);
  if (limits.cores) cores = std::min(cores, static_cast<int>(std::ceil(*limits.cores)));
  const auto installed = static_cast<uint64_t>(::sysconf(_SC_PHYS_PAGES) * ::sysconf(_SC_PAGESIZE));
  rlimit address_space{};
  ::getrlimit(RLIMIT_AS, &address_space);
  machine.cores = std::max(cores, 1);
  machine.memory_bytes = std::min<uint64_t>(
      {installed, limits.memory_bytes.value_or(installed), address_space.rlim_cur});
  return machine;
}

}  // namespace

Machine processors_in(std::istream& cpuinfo, const cpu_set_t& cpus) {
  std::vector<CpuEntries> processors = read_processors(cpuinfo, cpus);
  if (processors.empty()) processors.emplace_back();
  std::set<std::string> models;
  for (CpuEntries& each : processors) models.insert(cpu_model(each));
  // Linux shows a program only what all cores have.
  return {fmt::format("{}", fmt::join(models, " + ")),
          vector_extensions(processors[0]["flags"] + " " + processors[0]["Features"])};
}

const Machine& this_machine() {
  static const Machine kMachine = examine_machine();
  return kMachine;
}

int64_t resident_bytes(const std::string& key, const Path& process) {
  std::ifstream status(process / "status");
  for (std::string word; status >> word;) {
    if (int64_t kibibytes = 0; word == key + ":" && status >> kibibytes) return kibibytes * 1024;
  }
  return 0;
}

const cpu_set_t& starting_cpus() { return cpus_at_start; }

}  // namespace bench
