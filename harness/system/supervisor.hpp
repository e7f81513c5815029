#pragma once

#include <sys/types.h>

namespace bench {

// The rest of a forked process's life as the parent of `command`. When that ends, or `lifeline`
// closes, it kills all that the command started, in whatever process group or session, and ends as
// the command did. If `owner` has died by then, it also removes `scratch`, unless that is empty. A
// command that is traced has its files noted in `file_log`.
//
// It must have been made a subreaper before the command was forked. It allocates nothing.
[[noreturn]] void supervise(pid_t command, int lifeline, pid_t owner, const char* scratch,
                            int file_log);

}  // namespace bench
