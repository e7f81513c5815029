#include "harness/system/machine.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <csignal>
#include <sstream>

#include "harness/system/proc_files.hpp"
#include "harness/system/process.hpp"

namespace bench::test {
namespace {

Machine arm_machine(std::initializer_list<size_t> usable) {
  std::stringstream cpuinfo;
  for (int cpu = 0; cpu < 4; ++cpu)
    cpuinfo << "processor\t: " << cpu << "\nFeatures\t: fp asimd asimdhp asimddp\n"
            << "CPU implementer\t: 0x41\nCPU part\t: " << (cpu < 2 ? "0xd05" : "0xd0b") << "\n\n";
  cpu_set_t cpus{};
  for (const size_t cpu : usable) CPU_SET(cpu, &cpus);
  return processors_in(cpuinfo, cpus);
}

TEST(Machine, IsNamedByTheKindsOfCoreThatItMayUse) {
  EXPECT_EQ(arm_machine({0, 1, 2, 3}).cpu, "Arm Cortex-A55 + Arm Cortex-A76");
  EXPECT_EQ(arm_machine({2, 3}).cpu, "Arm Cortex-A76");
  EXPECT_EQ(arm_machine({0}).instruction_sets, "asimd asimddp asimdhp");
}

TEST(Processes, AreFoundWithoutTheKernelsListOfChildren) {
  bool has_own = false;
  NumberedEntries processes("/proc");
  while (const std::optional<pid_t> each = processes.next())
    has_own = has_own || *each == ::getpid();
  EXPECT_TRUE(has_own);
  EXPECT_EQ(parent_of(::getpid()), ::getppid());
}

TEST(Processes, OurOwnGroupIsNeverSignalled) {
  static volatile std::sig_atomic_t signals = 0;
  const auto before = std::signal(SIGURG, [](int /*signal*/) { signals = 1; });
  for (const pid_t group : {0, ::getpgrp()}) signal_group(group, SIGURG);
  std::signal(SIGURG, before);
  EXPECT_EQ(signals, 0);
}

}  // namespace
}  // namespace bench::test
