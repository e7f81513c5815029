#pragma once

#include <sys/types.h>

#include <cstdint>

namespace bench {

// What a process and all below it are doing, and have done so far.
struct ProcessActivity {
  // Of its first thread.
  int64_t main_cpu_ns = 0;
  // Of its other threads, and of the processes below it that are still there.
  int64_t other_cpu_ns = 0;
  int64_t other_wakeups = 0;
  // The minor page faults of its own threads.
  int64_t faults = 0;
  // The page faults of the children that it has waited for, of which none has none.
  int64_t ended_faults = 0;
  // The threads that have a core or want one.
  int runnable = 0;
  // Of the processes below it.
  int64_t resident_bytes = 0;
  // Whether any of them ignores SIGCHLD. The CPU time of its children is then added to nobody's.
  bool ignores_children = false;
};

ProcessActivity activity_of(pid_t process);

}  // namespace bench
