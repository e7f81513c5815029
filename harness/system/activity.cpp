#include "harness/system/activity.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <ctime>
#include <fstream>

#include "base/files.hpp"
#include "base/parsing.hpp"
#include "harness/system/proc_files.hpp"

namespace bench {
namespace {

std::vector<Path> threads_of(pid_t process) {
  std::vector<Path> threads;
  std::error_code gone;
  for (std::filesystem::directory_iterator task(fmt::format("/proc/{}/task", process), gone), end;
       task != end; task.increment(gone))
    threads.push_back(task->path());
  return threads;
}

// Not every kernel lists them, and asking every process for its parent takes much longer.
std::vector<pid_t> children_of(pid_t process) {
  static const bool kAreListed = std::ifstream("/proc/thread-self/children").is_open();
  std::vector<pid_t> found;
  if (kAreListed) {
    for (const Path& thread : threads_of(process)) {
      std::ifstream children(thread / "children");
      for (pid_t child = 0; children >> child;) found.push_back(child);
    }
    return found;
  }
  NumberedEntries processes("/proc");
  while (const std::optional<pid_t> other = processes.next()) {
    if (parent_of(*other) == process) found.push_back(*other);
  }
  return found;
}

// With that of its threads that have ended.
int64_t cpu_ns_of(pid_t process) {
  clockid_t clock{};
  timespec time{};
  if (::clock_getcpuclockid(process, &clock) == 0) ::clock_gettime(clock, &time);
  return (time.tv_sec * 1'000'000'000) + time.tv_nsec;
}

void add_activity(pid_t process, bool is_main, ProcessActivity& activity) {
  // Among the fields of proc_pid_stat(5), counted from the state.
  constexpr size_t kFaults = 7;
  constexpr size_t kChildFaults = 8;
  constexpr size_t kChildTicks = 13;
  constexpr size_t kResidentPages = 21;
  constexpr size_t kIgnoredSignals = 30;
  activity.other_cpu_ns += cpu_ns_of(process);
  for (const Path& thread : threads_of(process)) {
    std::string line;
    std::getline(std::ifstream(thread / "stat"), line, '\0');
    const std::vector<std::string> fields =
        split(line.substr(std::min(line.rfind(')') + 2, line.size())), ' ');
    if (fields.size() <= kIgnoredSignals) continue;
    const auto field = [&](size_t at) { return std::stoll(fields[at]); };
    int64_t cpu = 0;
    int64_t queued = 0;
    int64_t wakeups = 0;
    std::ifstream(thread / "schedstat") >> cpu >> queued >> wakeups;
    activity.ignores_children |=
        ((std::stoull(fields[kIgnoredSignals]) >> (SIGCHLD - 1U)) & 1U) != 0;
    if (is_main) activity.faults += field(kFaults);
    const bool is_first = thread.filename() == std::to_string(process);
    if (is_first) {
      activity.ended_faults += field(kChildFaults);
      activity.other_cpu_ns +=
          (field(kChildTicks) + field(kChildTicks + 1)) * (1'000'000'000 / ::sysconf(_SC_CLK_TCK));
      activity.resident_bytes += is_main ? 0 : field(kResidentPages) * ::getpagesize();
    }
    if (is_first && is_main) {
      activity.other_cpu_ns -= activity.main_cpu_ns = cpu;
      activity.main_queued_ns = queued;
      activity.is_runnable = fields[0] == "R";
      activity.is_stopped = fields[0] == "T";
      activity.has_ended = fields[0] == "Z";
    } else {
      activity.other_queued_ns += queued;
      activity.other_wakeups += wakeups;
      activity.other_runnable += fields[0] == "R" ? 1 : 0;
    }
  }
}

}  // namespace

int64_t sleeps_of(pid_t process) {
  std::ifstream words(fmt::format("/proc/{}/status", process));
  int64_t sleeps = 0;
  for (std::string word; words >> word;) {
    if (word == "voluntary_ctxt_switches:") words >> sleeps;
  }
  return sleeps;
}

bool have_helpers_worked(const ProcessActivity& before, const ProcessActivity& after,
                         int64_t work_ns) {
  // The two clocks of CPU time are read a moment apart, while the process may still be running.
  return after.other_cpu_ns - before.other_cpu_ns > std::max<int64_t>(work_ns / 50, 200'000) ||
         after.ended_faults > before.ended_faults;
}

std::vector<pid_t> thread_ids_of(pid_t process) {
  std::vector<pid_t> ids;
  for (const Path& thread : threads_of(process)) ids.push_back(std::stoi(thread.filename()));
  return ids;
}

std::vector<pid_t> descendants_of(pid_t process) {
  std::vector<pid_t> found = {process};
  for (size_t at = 0; at < found.size(); ++at)
    std::ranges::copy(children_of(found[at]), std::back_inserter(found));
  found.erase(found.begin());
  return found;
}

ProcessActivity activity_of(pid_t process, pid_t supervisor) {
  ProcessActivity activity;
  add_activity(process, true, activity);
  for (const pid_t other : descendants_of(supervisor > 0 ? supervisor : process)) {
    if (other != process) add_activity(other, false, activity);
  }
  return activity;
}

int64_t helper_bytes(pid_t process, pid_t supervisor) {
  int64_t bytes = 0;
  for (const pid_t other : descendants_of(supervisor)) {
    if (other == process || std::ranges::count(descendants_of(other), process) > 0) continue;
    std::ifstream lines(fmt::format("/proc/{}/smaps_rollup", other));
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("Private_")) bytes += 1024 * std::stoll(line.substr(line.find(':') + 1));
    }
  }
  return bytes;
}

}  // namespace bench
