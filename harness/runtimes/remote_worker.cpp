#include "harness/runtimes/remote_worker.hpp"

#include <sys/socket.h>

#include <algorithm>
#include <csignal>

#include "baselines/model/metrics.hpp"
#include "harness/system/affinity.hpp"
#include "harness/system/clock.hpp"
#include "harness/system/interruption.hpp"
#include "harness/system/process_image.hpp"

namespace bench {
namespace {

constexpr const char* kUntrue = "sent a reply that cannot be true";

struct BenchProcess {
  std::optional<ScratchFolder> scratch;
  Capture printed;
  std::unique_ptr<Process> process;
};

}  // namespace

Connection start_bench(const WorkerSpec& spec, Scratch scratch) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    fail("cannot open a socket: {}.", system_message(errno));
  Channel channel{Descriptor(ends[0])};
  const Descriptor far_end(ends[1]);
  const auto own = std::make_shared<BenchProcess>();
  Launch launch{{spec.program, "worker"},
                spec.variables,
                {{1, own->printed.descriptor()},
                 {2, own->printed.descriptor()},
                 {kWorkerDescriptor, far_end.get()}}};
  launch.variables[kTelemetrySwitch] = "1";
  if (scratch == Scratch::removed) {
    launch.is_supervised = true;
    launch.variables["TMPDIR"] = launch.scratch = own->scratch.emplace().path();
  }
  const Descriptor folder = preload_libraries(spec, launch);
  try {
    own->process = std::make_unique<Process>(launch);
  } catch (const Error& error) {
    throw WorkerFailure(spec, fmt::format("did not start: {}", error.what()));
  }
  const auto ending = [state = own.get()] {
    const std::optional<Exit> exit = state->process->wait(1);
    return fmt::format("{}.{}", exit ? exit->text() : "closed its socket", state->printed.tail());
  };
  return {std::move(channel), own->process->id(), ending, own};
}

RemoteWorker::RemoteWorker(WorkerSpec spec, double timeout, Connection connection)
    : spec_(std::move(spec)), timeout_(timeout), connection_(std::move(connection)) {
  guarded("did not start", [&] {
    conversation_ = std::make_unique<Conversation>(
        [this](const std::string& message) { return exchange(message); }, spec_);
  });
  require_own_libraries(spec_, greeting().build.libraries);
  if (property_number(spec_.request, "concurrency") >
      static_cast<double>(greeting().capabilities.concurrency))
    throw WorkerFailure(spec_,
                        "cannot keep several requests in flight. Build it again with this release "
                        "of bench::profiler.");
}

std::vector<int64_t> RemoteWorker::take_turn(const Turn& turn) {
  by_own_time_ = turn.by_own_time;
  if (iterations_ == 0) before_turns_ = activity_of(process(), supervisor());
  const int64_t begin = now_ns();
  std::vector<int64_t> durations;
  guarded(kUntrue, [&] { durations = conversation_->take_turn(turn); });
  turns_ns_ += now_ns() - begin;
  for (const int64_t duration : durations) timed_ns_ += duration;
  iterations_ += std::ssize(durations);
  return durations;
}

Usage RemoteWorker::usage() const {
  // An idle thread wakes on a timer now and then, and each time that the worker is continued.
  constexpr int64_t kIdleWakeups = 4;
  const ProcessActivity now = activity_of(process(), supervisor());
  const auto added = [&](int64_t ProcessActivity::* count) {
    return std::max<int64_t>(now.*count - before_turns_.*count, 0);
  };
  const int64_t main_cpu = added(&ProcessActivity::main_cpu_ns);
  const int64_t main_queued = added(&ProcessActivity::main_queued_ns);
  const int64_t other_cpu = added(&ProcessActivity::other_cpu_ns);
  const int64_t unexplained = timed_ns_ - main_cpu - (by_own_time_ ? 0 : main_queued);
  const bool others_wake =
      !was_paused_ && added(&ProcessActivity::other_wakeups) > kIdleWakeups + (iterations_ / 8);
  // Without a sleep, the time that is unexplained was taken by the host of a virtual machine.
  return {.wall_ns = std::max<int64_t>(turns_ns_, 1),
          .cpu_ns = main_cpu + other_cpu,
          .queued_ns = main_queued + added(&ProcessActivity::other_queued_ns),
          .idle_ns = conversation_->may_have_slept() ? std::max<int64_t>(unexplained, 0) : 0,
          .has_helpers = others_wake || have_helpers_worked(before_turns_, now, timed_ns_)};
}

void RemoteWorker::pause() {
  was_paused_ = true;
  signal_group(connection_.group, SIGSTOP);
}

void RemoteWorker::run_until(size_t layer) {
  guarded(kUntrue, [&] { conversation_->run_until(layer); });
}

Case RemoteWorker::finish_with(const std::function<Case(const Json& reply)>& read) {
  const int64_t code_bytes = resident_code_bytes(process());
  Case result;
  guarded(kUntrue, [&] { result = conversation_->finish(read); });
  if (code_bytes > 0) result.info.metrics[kCodeMetric] = code_bytes;
  return result;
}

// Not where the user's settings bind them. Threads and children that are made later stay on their
// maker's CPUs.
void RemoteWorker::bind_threads(int first_cpu, bool needs_all_cores) {
  for (const char* setting : {"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"}) {
    if (spec_.variables.contains(setting)) return;
  }
  if (spec_.binds_own_threads || greeting().capabilities.concurrency > 1) return;
  const std::vector<size_t> cpus = usable_cpus(static_cast<size_t>(first_cpu));
  const std::vector<pid_t> threads = thread_ids_of(process());
  const auto working = static_cast<size_t>(greeting().threads);
  if (needs_all_cores && (working == 1 || supervisor() > 0)) {
    for (const pid_t thread : spec_.cores > 0 ? threads : std::vector<pid_t>())
      bind_to_cpus(thread, std::span(cpus).first(std::min(spec_.cores, cpus.size())));
    return;
  }
  if (working != 1 && (threads.size() > cpus.size() || threads.size() < working)) return;
  for (size_t i = 0; i < threads.size(); ++i) bind_to_cpu(threads[i], cpus[working == 1 ? 0 : i]);
}

void RemoteWorker::guarded(const char* what, const std::function<void()>& work) const {
  try {
    work();
  } catch (const Interrupted&) {
    throw;
  } catch (const WorkerFailure&) {
    throw;
  } catch (const Conversation::Refusal& refusal) {
    throw WorkerFailure(spec_, fmt::format("failed: {}", refusal.what()));
  } catch (const std::exception& error) {
    throw WorkerFailure(spec_, fmt::format("{}: {}.", what, as_clause(error)));
  }
}

std::string RemoteWorker::exchange(const std::string& message) {
  const Stopwatch watch;
  signal_group(connection_.group, SIGCONT);
  connection_.channel.send(message);
  std::optional<std::string> reply = connection_.channel.receive(timeout_);
  if (!reply && !connection_.channel.closed()) {
    throw WorkerFailure(
        spec_,
        fmt::format(
            "gave no answer for {:.0f} s and was killed. If the case is that slow, raise --budget.",
            timeout_),
        true);
  }
  if (!reply) throw WorkerFailure(spec_, connection_.ending());
  connection_.after_reply();
  timeout_ = std::max(timeout_, 20 * watch.seconds());
  return std::move(*reply);
}

}  // namespace bench
