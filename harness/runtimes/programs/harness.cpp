#include "harness/runtimes/programs/harness.hpp"
#include "harness/system/process.hpp"

#include <unistd.h>

#include <cmath>
#include <csignal>

namespace bench {

Usage usage_of_benchmark(const ProcessActivity& before, const ProcessActivity& after,
                         int64_t wall_ns, double idle_share) {
  const auto added = [&](int64_t ProcessActivity::* count) {
    return std::max<int64_t>(after.*count - before.*count, 0);
  };
  const int64_t main_cpu = added(&ProcessActivity::main_cpu_ns);
  Usage usage{.wall_ns = std::max<int64_t>(wall_ns, 1),
              .cpu_ns = main_cpu + added(&ProcessActivity::other_cpu_ns),
              .queued_ns = added(&ProcessActivity::main_queued_ns) +
                           added(&ProcessActivity::other_queued_ns),
              .has_helpers = have_helpers_worked(before, after, main_cpu)};
  usage.idle_ns = std::llround(
      idle_share * static_cast<double>(std::max<int64_t>(usage.wall_ns - usage.queued_ns, 1)));
  return usage;
}

void signal_group_of(pid_t process, int signal) {
  if (process > 0) signal_group(::getpgid(process), signal);
}

}  // namespace bench
