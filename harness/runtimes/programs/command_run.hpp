#pragma once

#include <sys/types.h>

#include <memory>

#include "base/digest.hpp"
#include "harness/runtimes/programs/harness.hpp"
#include "harness/runtimes/programs/run_watch.hpp"
#include "harness/runtimes/worker.hpp"
#include "harness/runtimes/worker_spec.hpp"
#include "harness/system/channel.hpp"
#include "harness/system/process.hpp"

namespace bench {

// One run of the user's command. It may connect to serve turns, run the benchmarks of another
// harness, write a trace and end, or only end.
class CommandRun {
 public:
  // A process of the command that has connected and said what it is.
  struct Caller {
    Channel channel{Descriptor()};
    pid_t process = 0;
    // Whether it makes a process for each round when asked, instead of serving one itself.
    bool forks = false;
    // In place of the channel, for a program of another harness. It lives as long as the run.
    Harness* harness = nullptr;
    const HarnessKind* kind = nullptr;
  };

  // Without `cpus` it may use all.
  CommandRun(WorkerSpec spec, double timeout, const std::vector<size_t>& cpus = {});

  // None if the command ends well first. Throws WorkerFailure if it fails or hangs.
  std::optional<Caller> await_caller();

  // Of a command that has ended: $BENCH_TRACE, or else a oneDNN verbose log or a table of
  // benchmarks on its standard output. None if it left neither.
  std::optional<Result> read_trace() const;
  // Throws if it printed the table of a harness that sizes its own loops.
  void require_fixed_work(size_t own_programs = 0) const;
  std::vector<PythonSample> python_samples() const;
  // Its standard output, if the spec compares that.
  OutputSample printed();
  const RunCost& cost() const { return cost_; }

  // For Connection::ending. Without `exit` it waits a moment for the command's own.
  std::string ending(std::optional<Exit> exit = {});

  pid_t supervisor() const { return process_->id(); }

  // Forgets most of what it has printed, unless that is a oneDNN log.
  void trim_output();

  // What it was started with.
  const Strings& variables() const { return variables_; }

 private:
  std::optional<Caller> accept_caller(std::chrono::nanoseconds patience);
  std::optional<Caller> accept_server();
  void hash_block(size_t offset);

  WorkerSpec spec_;
  double timeout_;
  Strings variables_;
  ScratchFolder scratch_;
  Capture output_;
  Capture errors_;
  // Of the output so far, without the path of the side's tree. Its end waits for the next block.
  Hasher hasher_;
  std::string unhashed_;
  std::optional<bool> prints_log_;
  Listener listener_;
  // By the rows of harnesses(); empty if none was invited.
  std::vector<std::unique_ptr<Harness>> harnesses_;
  std::unique_ptr<Process> process_;
  RunWatch watch_;
  RunCost cost_;
};

}  // namespace bench
