#include "harness/system/activity.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "base/files.hpp"
#include "base/parsing.hpp"

namespace bench {
namespace {

void add_activity(pid_t process, pid_t top, ProcessActivity& activity) {
  // Among the fields of proc_pid_stat(5), counted from the state.
  constexpr size_t kFaults = 7;
  constexpr size_t kChildFaults = 8;
  constexpr size_t kResidentPages = 21;
  constexpr size_t kIgnoredSignals = 30;
  std::error_code gone;
  for (std::filesystem::directory_iterator task(fmt::format("/proc/{}/task", process), gone), end;
       task != end; task.increment(gone)) {
    std::string line;
    std::getline(std::ifstream(task->path() / "stat"), line, '\0');
    const std::vector<std::string> fields =
        split(line.substr(std::min(line.rfind(')') + 2, line.size())), ' ');
    if (fields.size() <= kIgnoredSignals) continue;
    int64_t cpu = 0;
    int64_t waited = 0;
    int64_t wakeups = 0;
    std::ifstream(task->path() / "schedstat") >> cpu >> waited >> wakeups;
    const bool is_first = task->path().filename() == std::to_string(process);
    activity.runnable += fields[0] == "R" ? 1 : 0;
    activity.ignores_children |=
        ((std::stoull(fields[kIgnoredSignals]) >> (SIGCHLD - 1U)) & 1U) != 0;
    if (process == top) activity.faults += std::stoll(fields[kFaults]);
    if (is_first && process == top) {
      activity.main_cpu_ns = cpu;
      activity.ended_faults = std::stoll(fields[kChildFaults]);
    } else {
      activity.other_cpu_ns += cpu;
      activity.other_wakeups += wakeups;
      if (is_first) activity.resident_bytes += std::stoll(fields[kResidentPages]) * ::getpagesize();
    }
    std::ifstream children(task->path() / "children");
    for (pid_t child = 0; children >> child;) add_activity(child, top, activity);
  }
}

}  // namespace

ProcessActivity activity_of(pid_t process) {
  ProcessActivity activity;
  add_activity(process, process, activity);
  return activity;
}

}  // namespace bench
