#pragma once

#include <sys/types.h>

#include <cstdint>
#include <vector>

namespace bench {

// What a process and its helpers are doing, and have done so far.
struct ProcessActivity {
  // Of its first thread: on a core, and ready without one.
  int64_t main_cpu_ns = 0;
  int64_t main_queued_ns = 0;
  // Of its other threads and of the other processes. The CPU time includes those that have ended.
  int64_t other_cpu_ns = 0;
  int64_t other_queued_ns = 0;
  int64_t other_wakeups = 0;
  // The minor page faults of its own threads.
  int64_t faults = 0;
  // The page faults of the children that were waited for, of which none has none.
  int64_t ended_faults = 0;
  // The threads that have a core or want one: whether its first does, and how many others.
  bool is_runnable = false;
  int other_runnable = 0;
  // Whether a signal has stopped its first thread, and whether that is gone.
  bool is_stopped = false;
  bool has_ended = true;
  // Of the other processes.
  int64_t resident_bytes = 0;
  // Whether any of them ignores SIGCHLD. The CPU time of its children is then added to nobody's.
  bool ignores_children = false;
};

// Its helpers are all other processes below `supervisor`, or without one below itself.
ProcessActivity activity_of(pid_t process, pid_t supervisor = 0);

// How often its first thread has given up its core of its own accord, or for being stopped.
int64_t sleeps_of(pid_t process);

// Whether other threads or processes had a part in work that took so long between the two readings.
bool have_helpers_worked(const ProcessActivity& before, const ProcessActivity& after,
                         int64_t work_ns);

std::vector<pid_t> thread_ids_of(pid_t process);

// Parents come before their children.
std::vector<pid_t> descendants_of(pid_t process);

// The memory of the processes below `supervisor` that did not lead to `process`, as far as they
// share it with no other.
int64_t helper_bytes(pid_t process, pid_t supervisor);

}  // namespace bench
