#pragma once

#include <memory>
#include <set>

#include "base/error.hpp"
#include "harness/runtimes/worker.hpp"
#include "harness/system/ignored_files.hpp"
#include "harness/system/process.hpp"
#include "harness/system/trees.hpp"
#include "harness/traces/reader.hpp"

namespace bench {

struct Runtime;

// The one of a worker's extras that asks for probes.
inline constexpr const char* kProbesKey = "probes";

// One side of a live measurement: all that it takes to start its workers.
struct WorkerSpec {
  const Runtime* runtime = nullptr;
  // How messages speak of it: "the reference build".
  std::string title{};
  // What speaks the protocol: a bench, or a kept copy of the user's program. A command has none.
  Path program{};
  Strings variables{};
  // The CASE options.
  Properties request{};
  // Loaded before all else; all in one folder. A reference may load no others beside the C library.
  std::vector<Path> libraries{};
  // How many of them are. The runtime loads the rest from the same folder when it needs them.
  size_t preloaded = SIZE_MAX;
  bool is_reference = false;
  // Fractions by which layers are slowed, by name. For `bench selftest`.
  std::map<std::string, double> delays{};
  // Untimed iterations before the first turn; without it, as many as the runtime needs.
  std::optional<int64_t> warmup{};
  // Further members of the request, which only the runtime's own workers understand.
  Strings extras{};
  // Whether the case's options give its threads their CPUs.
  bool binds_own_threads = false;
  // How many cores the user gave a program and its children; 0 for all.
  size_t cores = 0;
  // The variables that size a program's thread pools, if the user left that open.
  std::set<std::string> open_thread_variables{};
  // Whether what a command prints is its output, to be compared.
  bool compares_printed = false;
  // Of a kept copy of the user's program.
  std::vector<std::string> arguments{};
  // For a command that writes a trace.
  TraceOptions trace_options{};
  // What a reference of the user's program ran with when it was recorded, and must run with still.
  std::shared_ptr<const CaseInfo> recorded{};
  // Where its own files lie, and the other side's, none of which the user's program may use.
  Trees trees{};
  // The values that the user gave the variables that were turned to its own tree.
  Strings unredirected{};
  // Gives its tree what git ignores in the user's; null if that tree is not bench's to change.
  std::shared_ptr<LentFiles> lent{};
  // Those that the command or its files spell out, and that it may therefore read.
  std::set<std::string> named_variables{};
  // See Start.
  int file_log = -1;
  bool may_fork = true;
  BenchmarkOrder benchmarks{};
  // Whether it may take its time to find out more than times, since no verdict rests on them.
  bool explains = false;
  // Whether the command is known to be one that is timed whole.
  bool is_timed_whole = false;
  // Whether it is known to run the benchmarks of another harness, or to hide bench from that.
  bool runs_benchmarks = false;
  bool hides_from_harnesses = false;

  // Sets the trees, and turns its variables to its own.
  void move_to(const Trees& new_trees);
  Strings variables_as_given() const {
    Strings given = unredirected;
    given.insert(variables.begin(), variables.end());
    return given;
  }

  // See LentFiles::lend.
  bool lend(const Accesses& run, bool has_failed) const {
    return lent && lent->lend(trees.own, run, has_failed, LentFiles::Use::program);
  }
};

// A worker crashed, hung, refused its case, or sent what cannot be true.
class WorkerFailure : public Error {
 public:
  WorkerFailure(const WorkerSpec& spec, const std::string& what, bool hung = false)
      : Error(spec.title + " " + what), is_reference(spec.is_reference), has_hung(hung) {}

  bool is_reference;
  bool has_hung;
};

// The preloading for `libraries`. The launch uses the returned folder, which must stay open until
// it has begun.
Descriptor preload_libraries(const WorkerSpec& spec, Launch& launch);

// Throws if a reference has loaded a library that is not its own copy.
void require_own_libraries(const WorkerSpec& spec, const std::vector<Path>& loaded);

}  // namespace bench
