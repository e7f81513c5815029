#pragma once

#include <algorithm>
#include <functional>
#include <memory>

#include "baselines/store/reference_build.hpp"

namespace bench {

// A layer that a turn may stop before, and roughly how long it takes.
struct LayerEstimate {
  std::string name{};
  int64_t ns = 0;
};

struct Capabilities {
  // Without it, a turn is a whole run of a program that decides its own length.
  bool takes_turns = true;
  // Whether recording spans slows it down, so that the total must come from turns without.
  bool profiling_costs_time = false;
  // Whether it was forked from a process that serves several rounds, whose luck they all share.
  bool is_forked = false;
  // In the order in which they run. Empty if it is to stop only between iterations.
  std::vector<LayerEstimate> layers{};
  // Whether it works on one core, and can time itself by its own time: the wall clock, less the
  // time for which it was ready and had no core.
  bool has_own_time = false;
  // Whether its helpers may be a pool whose size the user left open. See Threads.
  bool may_have_default_pool = false;
  // Whether each iteration is a process of its own.
  bool is_timed_whole = false;
  // How many different requests it goes round, and how many it keeps in flight when not profiling.
  size_t requests = 1;
  size_t concurrency = 1;
  // Whether it runs the benchmarks of another harness, and whether that chooses their order.
  bool runs_benchmarks = false;
  bool has_fixed_order = false;
};

// How a worker, with all its threads and processes, has spent its turns so far.
struct Usage {
  int64_t wall_ns = 1;
  // Both summed over its threads: on a core, and ready without one.
  int64_t cpu_ns = 0;
  int64_t queued_ns = 0;
  // While it slept or waited for something else.
  int64_t idle_ns = 0;
  // Whether other threads or processes took part.
  bool has_helpers = false;

  double busy_cores() const { return share(cpu_ns + queued_ns + 1, wall_ns); }
  double idle_share() const { return share(idle_ns, wall_ns - std::min(queued_ns, wall_ns - 1)); }
  double contention() const { return share(queued_ns, std::max(cpu_ns + queued_ns, wall_ns)); }

 private:
  static double share(int64_t part, int64_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
  }
};

struct Turn {
  size_t iterations = 1;
  // In a round, all profiled turns come first. Only a worker whose profiling costs time gets
  // others.
  bool is_profiled = true;
  // The same in all turns of a round.
  bool by_own_time = false;
  // For a round's first turn: the number of its first request, which also seeds what is random.
  std::optional<int64_t> first_request{};
};

struct PythonFrame {
  std::string function{};
  std::string file{};
  int64_t line = 0;
  // Whether it is of the user's code, and not of a library.
  bool is_own = false;
};

// Where a Python program was at a moment, and how many nanoseconds that stands for.
struct PythonSample {
  int64_t time = 0;
  int64_t weight = 0;
  // The outermost first.
  std::vector<PythonFrame> frames{};
  // For how long before `time` it is known to have been there. The rest of the weight is by chance.
  int64_t held = 0;
};

// Which benchmarks of another harness a process is to run, and for how long.
struct BenchmarkOrder {
  // Without any, all that its command chooses.
  std::vector<std::string> names{};
  // Of one repetition, which is a loop that the harness sizes. 0 is a single call.
  double seconds = 0;
  size_t repetitions = 1;
  // A harness that can may stop repeating a benchmark that has taken so long.
  double most_seconds = 1e9;
  // Whether the result must say what the process loaded, which takes time.
  bool describes = false;
};

// One benchmark in one process.
struct BenchmarkRun {
  // Unique in its command, and not yet masked.
  std::string name{};
  // The name without its parameters.
  std::string family{};
  // The time of one call, for each repetition. See Capabilities::has_own_time.
  std::vector<double> wall_ns{};
  std::vector<double> own_ns{};
  Usage usage{};
  // Whether it starts threads by design or keeps its time itself, so that it has no own time.
  bool needs_wall_clock = false;
  // Why its times do not count, if they do not. It either failed or was skipped.
  std::string fault{};
  bool is_skipped = false;

  bool has_own_time() const { return !needs_wall_clock && !usage.has_helpers; }
};

// Something that has one case ready, and times it on request. It lives for one round. All that
// measures knows only this interface, and so works for every runtime.
class Worker {
 public:
  virtual ~Worker() = default;

  virtual Capabilities capabilities() const { return {}; }

  virtual Usage usage() const { return {}; }

  // Gives each of its threads a CPU, counting from `first_cpu`, where that cannot go wrong. With
  // `needs_all_cores`, the user's own program keeps all that the case gives it.
  virtual void bind_threads(int /*first_cpu*/, bool /*needs_all_cores*/) {}

  // Returns the nanoseconds that each iteration took.
  virtual std::vector<int64_t> take_turn(const Turn& turn) = 0;

  // Runs part of an iteration, up to but not including one of the capabilities' layers. The next
  // whole turn finishes that iteration, and the pauses count in no time. It is timed as the last
  // whole turn was.
  virtual void run_until(size_t /*layer*/) {}

  // For one that runs benchmarks, in place of turns. The first does what can be done for the next
  // benchmark before its timing. The second goes on until that one has run, or none is left.
  virtual void prepare_benchmark() {}
  virtual void run_benchmark(const std::string& /*name*/) {}

  // Stops it until it is next asked for something.
  virtual void pause() {}

  // Makes finish() add probes to its result, if it can choose its inputs.
  virtual void ask_for_probes() {}

  // The process that does the work; 0 if it is this one, or has ended.
  virtual int process() const { return 0; }

  // Ends the round: the iterations with their spans, what was computed, and the environment. A
  // second case, if there is one, is the part of a device.
  virtual Result finish() = 0;

  // Those that it took of itself, if it was asked to explain. Call it after finish().
  virtual std::vector<PythonSample> python_samples() const { return {}; }

  // In the order in which they ran. Those without a fault are the rows of the result. Call it after
  // finish(), which runs all that are left.
  virtual std::vector<BenchmarkRun> benchmark_runs() const { return {}; }

  // What it would take to keep this worker as a reference. Call it after finish().
  virtual ReferenceBuild build() const { return {}; }
};

// The size of a program's thread pools, where the user set none.
enum class Threads : uint8_t {
  // As `bench run` and a baseline have it.
  as_configured,
  // As its libraries choose.
  users_own,
  one,
};

struct Start {
  // Whether it may be a fork of a process that earlier workers came from.
  bool may_fork = true;
  Threads threads = Threads::as_configured;
  // If it is open, the user's command is traced, and what it touches is noted there.
  int file_log = -1;
  BenchmarkOrder benchmarks{};
  // Whether its result need not have the digests of libraries and installed packages, which take
  // long to read.
  bool is_brief = false;
};

// Once it has started a worker that may not be a fork, several threads may call it at once.
using StartWorker = std::function<std::unique_ptr<Worker>(const Start& start)>;

}  // namespace bench
