#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <cstdint>

namespace bench {

struct CommandTimes {
  int64_t start_ns;
  // 0 until it has ended.
  int64_t end_ns;
  rusage usage;
};

struct Supervision {
  // It closes when the command is to end.
  int lifeline;
  // If that process has died by then, `scratch` is removed, unless it is empty.
  pid_t owner;
  const char* scratch;
  // A command that is traced has its files noted there.
  int file_log;
  CommandTimes& times;
};

// The rest of a forked process's life as the parent of `command`. When that ends, it kills all that
// the command started, in whatever process group or session, and ends as the command did.
//
// It must have been made a subreaper before the command was forked. It allocates nothing.
[[noreturn]] void supervise(pid_t command, const Supervision& supervision);

}  // namespace bench
