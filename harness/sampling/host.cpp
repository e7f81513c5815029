#include "harness/sampling/host.hpp"

#include <sched.h>

#include <random>

#include "baselines/judge/machine_speed.hpp"
#include "harness/sampling/rounds.hpp"
#include "harness/system/clock.hpp"
#include "harness/system/controls.hpp"
#include "harness/system/core_latency.hpp"

namespace bench {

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
  return {.clock = [watch = Stopwatch()] { return watch.seconds() - seconds_lost_to_pauses(); },
          .time_controls = time_controls,
          .seed = std::random_device()(),
          .cpu = ::sched_getcpu};
}

}  // namespace bench
