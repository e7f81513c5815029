#pragma once

#include <sys/types.h>

#include <set>
#include <string>
#include <vector>

#include "base/files.hpp"

namespace bench {

// What a traced tree of processes touched. Files go by their real paths. Python's byte code goes by
// its source, and writing it does not count.
struct Accesses {
  // Else nothing is known.
  bool is_traced = false;
  // See LogMark.
  bool resists_tracing = false;
  // How often the tracer stopped it in its turns.
  size_t stops = 0;
  // Whether it read and then changed or removed a file that was there before it, as gzip does. What
  // it created may then hold the only copy.
  bool has_consumed = false;
  // Files that it opened to read, and those of them that it started as programs.
  std::set<Path> read{};
  std::set<Path> run{};
  // All that it read or looked for, in order and as it wrote them, and the folders that it listed.
  std::vector<Path> names{};
  std::set<Path> listed{};
  // Changed, removed or locked.
  std::set<Path> written{};
  // Opened to add to their end, as a log is.
  std::set<Path> appended{};
  // Files and folders that were not there before it.
  std::set<Path> created{};
  // Those of them that it made as mkstemp and mkdtemp do.
  std::set<Path> unique{};
  // Those of all these that it touched after its set-up, or still had open at its end.
  std::set<Path> in_use{};
  // Addresses that it listened on: "port 8000", a path or "@NAME".
  std::set<std::string> bound{};
  // Those that it talked to after its set-up, and that something else serves.
  std::set<std::string> servers{};
  // Whether it talked to such an address at any time, or may have used files unseen.
  bool reaches_beyond = false;
  // Whether it opened a GPU or another accelerator.
  bool uses_device = false;

  bool changes(const Path& file) const { return written.contains(file) || appended.contains(file); }
  // Whether a second run at the same time would change or lock any of the same files.
  bool would_meet_itself() const;
  // The files that it read and did not change, and that are still there.
  std::set<Path> inputs() const;
};

// For the driver, into the log that a tracer writes. Without the first, the whole run counts as
// coming after the set-up.
void note_end_of_setup(int log);
void note_held_files(pid_t supervisor, int log);

// Call it once the processes are gone, so that their own servers are too.
Accesses read_file_log(const Path& log);

}  // namespace bench
