#pragma once

#include <sys/types.h>

#include <set>

#include "base/files.hpp"

namespace bench {

// Notes each file that a tree of processes runs or opens, whatever their language, through ptrace.
// That slows them, so nothing that is timed is traced.

// In a child, before it starts its program. Where the system forbids tracing, the log stays empty.
void become_traced();

// In its parent, for each process that waitpid reports as stopped. It allocates nothing.
void resume_traced(pid_t thread, int status, int log);

struct UsedFiles {
  // Regular files that it did not write, by their real paths. For Python's byte code, the source.
  std::set<Path> read{};
  // Those of them that were started as programs.
  std::set<Path> run{};
};

UsedFiles read_file_log(const Path& log);

}  // namespace bench
