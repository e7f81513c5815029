#pragma once

#include "base/error.hpp"
#include "harness/runtimes/programs/report.hpp"
#include "harness/runtimes/worker_spec.hpp"
#include "harness/system/activity.hpp"

namespace bench {

// What a harness's programs have told so far, in one run of the user's command.
struct BenchmarkLog {
  std::vector<BenchmarkRun> runs{};
  // By benchmark, if the spec asks to explain or to inspect: its layers, by the wall clock.
  std::map<std::string, ProgramReport> insides{};
  // The libraries, files and settings, if the order asks for them.
  ProgramReport loaded{};
  // How many have ended that print their own table as well.
  size_t printing_programs = 0;
};

// bench's line to the programs of one benchmark harness, in one run of the user's command. They
// run one after another, and each waits between its benchmarks until it is told to go on.
class Harness {
 public:
  // The program is gone before its last benchmark.
  class Ended : public Error {
   public:
    Ended() : Error("it ended") {}
  };

  virtual ~Harness() = default;

  // Is told the command's supervisor, as soon as there is one.
  virtual void watch(pid_t supervisor) = 0;

  // When this is readable, greet() says whether a program has begun.
  virtual int descriptor() const = 0;
  virtual bool greet() = 0;

  // That program's; 0 if it was too quick to be seen.
  virtual pid_t process() const = 0;

  // See Worker. Both return false once the program has run its last benchmark.
  virtual bool prepare(BenchmarkLog& /*log*/) { return true; }
  virtual bool run_next(BenchmarkLog& log) = 0;
};

// A harness whose suites bench runs as they are. Each has a folder here, and a row in runtimes.cpp.
struct HarnessKind {
  // That of the reader of its own files, so that the two can be compared.
  std::string_view source;
  // Changes the launch so that a program of this harness will be noticed. Any other command must
  // run as it would without. A program that is silent for `timeout` seconds has hung.
  std::unique_ptr<Harness> (*invite)(const WorkerSpec& spec, double timeout, Launch& launch);
  // Whether its order must be in the launch, which is not changed that far for an unknown command.
  // Such a harness also chooses the order of its benchmarks.
  bool is_ordered_at_launch = false;
  // What a command says that fails because of the invitation.
  std::string_view refusal{};
};

// For a benchmark that ran between two readings, and that waited for a share of its own time.
Usage usage_of_benchmark(const ProcessActivity& before, const ProcessActivity& after,
                         int64_t wall_ns, double idle_share);

// Sends a signal to the process group of a command's process, if that is still there.
void signal_group_of(pid_t process, int signal);

}  // namespace bench
