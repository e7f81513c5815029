#include "harness/sampling/host.hpp"

#include <sched.h>

#include <random>

#include "baselines/judge/machine_speed.hpp"
#include "harness/system/affinity.hpp"
#include "harness/system/clock.hpp"
#include "harness/system/controls.hpp"
#include "harness/system/core_latency.hpp"
#include "harness/system/interruption.hpp"
#include "harness/system/machine.hpp"

namespace bench {

namespace {

// Rounds that run at once lose the same seconds, and the main thread has one of them.
thread_local double seconds_lost_to_pauses = 0;

std::vector<int> cpus_for_pairs() {
  const std::vector<size_t> cores =
      like_cores_among(usable_cpus(static_cast<size_t>(::sched_getcpu())));
  const size_t count = std::min(cores.size(), static_cast<size_t>(this_machine().cores));
  return {cores.begin(), cores.begin() + static_cast<ptrdiff_t>(count)};
}

}  // namespace

void without_pauses(const std::function<void()>& work) {
  while (true) {
    const int resumes = resume_count();
    const Stopwatch watch;
    work();
    if (resume_count() == resumes) return;
    seconds_lost_to_pauses += watch.seconds();
  }
}

bool is_threaded(const Samples& side) {
  return property_number(side.info.environment.facts, "threads") > 1;
}

Host this_host() {
  // The loops' memory is taken when they first run, which paired rounds never need.
  const auto time_controls = [controls = std::shared_ptr<Controls>()](Samples& side) mutable {
    if (!controls) controls = std::make_shared<Controls>();
    controls->measure_into(side);
    if (const auto time = is_threaded(side) ? measure_core_latency() : std::nullopt)
      side.controls[kCoreLatencyControl].push_back(*time);
  };
  return {.clock = [watch = Stopwatch()] { return watch.seconds() - seconds_lost_to_pauses; },
          .time_controls = time_controls,
          .seed = std::random_device()(),
          .cpus = cpus_for_pairs};
}

}  // namespace bench
