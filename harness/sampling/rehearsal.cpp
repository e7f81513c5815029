#include "harness/sampling/rehearsal.hpp"

#include <algorithm>

#include "harness/runtimes/worker_spec.hpp"
#include "harness/system/interruption.hpp"
#include "harness/system/process.hpp"
#include "harness/system/trees.hpp"

namespace bench {
namespace {

const Start kRehearsedStart{.may_fork = false,
                            .threads = Threads::users_own,
                            .benchmarks = {.describes = true},
                            .is_brief = true};

void make_calls(Worker& worker, RehearsalLength length, const Host& host) {
  constexpr double kTurnSeconds = 0.25;
  // For each of the requests that the user listed to be served once.
  constexpr double kSecondsForAll = 20;
  const Capabilities can = worker.capabilities();
  const double begin = host.clock();
  // Every result has a profiled iteration. Where profiling costs time, it is no call of these.
  worker.take_turn({.first_request = host.first_request()});
  double per_call = host.clock() - begin;
  // The two sides' runs of a command share the time, since each run is a start.
  if (can.is_timed_whole) length.seconds /= 2;
  for (size_t done = can.profiling_costs_time ? 0 : 1; can.takes_turns;) {
    check_interruption();
    const double spent = host.clock() - begin;
    const size_t wanted = std::max({length.fewest_calls, spent < length.seconds ? length.calls : 0,
                                    spent < kSecondsForAll && can.requests > 1 ? can.requests : 0});
    if (done >= wanted) return;
    // At the two ends of a turn, fewer requests are in flight.
    const size_t count =
        std::max(std::clamp<size_t>(static_cast<size_t>(kTurnSeconds / std::max(per_call, 1e-6)), 1,
                                    wanted - done),
                 can.concurrency > 1 ? 4 * can.concurrency : 1);
    worker.take_turn({count, !can.profiling_costs_time});
    per_call = (host.clock() - begin - spent) / static_cast<double>(count);
    done += count;
  }
}

Footprint run_alone(const StartWorker& start, int log, RehearsalLength length, const Host& host) {
  const double begin = host.clock();
  Start how = kRehearsedStart;
  how.file_log = log;
  const std::unique_ptr<Worker> worker = start(how);
  Footprint footprint{.capabilities = worker->capabilities(),
                      .start_seconds = host.clock() - begin};
  worker->bind_threads(host.cpu(), true);
  // A slow start gets at most half of the time.
  length.seconds -= std::min(footprint.start_seconds, length.seconds / 2);
  make_calls(*worker, length, host);
  footprint.usage = worker->usage();
  footprint.samples.add(worker->finish().cases.at(0));
  footprint.benchmarks = worker->benchmark_runs();
  // A suite runs as it finishes.
  if (footprint.capabilities.runs_benchmarks) footprint.usage = worker->usage();
  return footprint;
}

// What the reader only read of the files that the maker really changed since then.
std::set<Path> borrowed_files(const Accesses& reader, const Accesses& maker,
                              std::chrono::nanoseconds since) {
  std::set<Path> files = reader.inputs();
  std::erase_if(files, [&](const Path& file) {
    return !maker.written.contains(file) || change_time_of(file) < since;
  });
  return files;
}

// As with a step that opens thousands of files.
bool is_slowed_by_tracing(const Footprint& side) {
  constexpr double kStopNs = 25e3;
  return kStopNs * static_cast<double>(side.accesses.stops) >
         0.25 * static_cast<double>(side.usage.wall_ns);
}

// Keeps what only the first run could show.
void take_times(Footprint& side, Footprint untraced) {
  if (const double first_ns = side.metric(kFirstIterationMetric); first_ns > 0)
    untraced.samples.metrics[kFirstIterationMetric] = {first_ns};
  side.samples = std::move(untraced.samples);
  side.usage = untraced.usage;
}

// For models, which share nothing and take longest at their first start. Each side's first worker
// is then one that waits here.
std::array<StartWorker, 2> started_together(const std::array<StartWorker, 2>& sides,
                                            const Host& host) {
  std::array<StartWorker, 2> ready;
  host.run_together(2, [&](size_t side) {
    auto first = std::make_shared<std::unique_ptr<Worker>>(sides.at(side)(kRehearsedStart));
    (*first)->pause();
    ready.at(side) = [first, start = sides.at(side)](const Start& how) {
      return *first ? std::move(*first) : start(how);
    };
  });
  return ready;
}

}  // namespace

Footprint rehearse(const StartWorker& start, bool is_users_code, const RehearsalLength& length,
                   const Host& host, const AfterTrace& after) {
  Footprint footprint;
  const auto run = [&](int log) {
    without_pauses([&] { footprint = run_alone(start, log, length, host); });
  };
  if (!is_users_code) {
    run(-1);
    return footprint;
  }
  // One log for all attempts, since each may leave files.
  const Capture log;
  for (bool goes_on = true; goes_on;) {
    try {
      run(log.descriptor());
      footprint.accesses = read_file_log(log.path());
      goes_on = after && after(footprint.accesses, false);
    } catch (const WorkerFailure&) {
      const Accesses accesses = read_file_log(log.path());
      goes_on = after && after(accesses, true);
      if (goes_on) continue;
      // A leak checker, a debugger or sudo fails under a tracer. The report says that it had none.
      if (!accesses.resists_tracing) throw;
      run(-1);
    }
  }
  footprint.is_users_code = true;
  footprint.would_meet_itself = footprint.accesses.would_meet_itself();
  return footprint;
}

Footprints rehearse_sides(const std::array<StartWorker, 2>& sides,
                          const std::array<bool, 2>& are_users_code, const JudgeOptions& options,
                          const Host& host, MadeFiles& made,
                          const std::array<AfterTrace, 2>& after) {
  // A model on a runtime runs no code of the user's, and needs only its plain time checked.
  constexpr double kModelSeconds = 0.4;
  RehearsalLength length{kRehearsedCalls, options.budget / 10, options.requests};
  if (!are_users_code[1]) length.seconds = std::min(length.seconds, kModelSeconds);
  const bool start_together =
      !are_users_code[0] && !are_users_code[1] && !options.takes_turns && host.cpus().size() > 1;
  const double begin = host.clock();
  const std::array<StartWorker, 2> starts = start_together ? started_together(sides, host) : sides;
  const double start_seconds = host.clock() - begin;
  const auto run = [&](size_t side, const RehearsalLength& own) {
    options.progress(options.id + (side == 0 ? ": rehearsing the base" : ": rehearsing the head"),
                     0);
    return rehearse(made.with_versions_of(side, starts.at(side)), are_users_code.at(side), own,
                    host, after.at(side));
  };
  // File systems read a coarse clock.
  const auto since =
      std::chrono::system_clock::now().time_since_epoch() - std::chrono::milliseconds(10);
  Footprint base = run(0, length);
  length.calls = base.times().size();
  Footprint head = run(1, length);
  head.start_seconds += start_seconds;
  if (made.set_aside(base.accesses, head.accesses)) {
    const double first_ns = head.metric(kFirstIterationMetric);
    head = run(1, length);
    head.own_versions = made.compare();
    // What it made for itself in its very first run is still there.
    if (first_ns > head.metric(kFirstIterationMetric))
      head.samples.metrics[kFirstIterationMetric] = {first_ns};
  }
  head.borrowed = borrowed_files(head.accesses, base.accesses, since);
  // The base may have written a file only because it was missing, and now find the head's.
  const bool both_wrote = std::ranges::any_of(head.accesses.written, [&](const Path& file) {
    std::error_code ignored;
    return base.accesses.written.contains(file) && is_regular_file(file, ignored) &&
           !made.is_kept_apart(file);
  });
  base.borrowed =
      borrowed_files(both_wrote ? run(0, {}).accesses : base.accesses, head.accesses, since);
  for (Footprint* side : {&base, &head})
    std::erase_if(side->borrowed, [&](const Path& file) { return made.is_kept_apart(file); });
  return {std::move(base), std::move(head)};
}

void correct_traced_times(const std::array<StartWorker, 2>& sides, const JudgeOptions& options,
                          const Host& host, Footprints& footprints) {
  if (std::ranges::none_of(footprints, is_slowed_by_tracing)) return;
  RehearsalLength length{kRehearsedCalls, options.budget / 10, options.requests};
  for (const size_t side : {0U, 1U}) {
    take_times(footprints.at(side), rehearse(sides.at(side), false, length, host));
    length.calls = footprints.at(side).times().size();
  }
}

}  // namespace bench
