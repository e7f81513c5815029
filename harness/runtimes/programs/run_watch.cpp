#include "harness/runtimes/programs/run_watch.hpp"

#include <algorithm>

#include "harness/system/activity.hpp"
#include "harness/system/machine.hpp"

namespace bench {

std::chrono::nanoseconds RunWatch::look(pid_t supervisor) {
  const ProcessActivity activity = activity_of(supervisor);
  const int64_t now = now_ns();
  // The supervisor works while the command starts, ends or is stopped for its tracer.
  const int wanting = std::max(activity.other_runnable, activity.is_runnable ? 1 : 0);
  // The change, if there was one, is as likely early as late.
  for (const int runnable : {runnable_, wanting}) {
    idle_ns_ += runnable == 0 ? (now - last_ns_) / 2 : 0;
    runnable_ns_ += runnable * (now - last_ns_) / 2;
  }
  last_idle_ns_ = wanting == 0 && runnable_ > 0 ? (now - last_ns_) / 2 : 0;
  runnable_ = wanting;
  last_ns_ = now;
  peak_bytes_ = std::max(peak_bytes_, activity.resident_bytes);
  ignores_children_ = ignores_children_ || activity.ignores_children;
  return std::chrono::nanoseconds(
      std::clamp<int64_t>((now - start_ns_) / kLooksPerRun, 200'000, kLongestGapNs));
}

RunCost RunWatch::cost(const Exit& exit) const {
  const int64_t busy_ns = std::max<int64_t>(last_ns_ - start_ns_ - idle_ns_, 1);
  // The kernel's peak includes the copy of bench that the command began as.
  const bool has_own_peak = exit.peak_bytes > resident_bytes("VmHWM");
  const int64_t wall_ns = std::max<int64_t>(exit.end_ns - exit.start_ns, 1);
  // The last look may have come after its end.
  const int64_t after_end = last_ns_ > exit.end_ns ? last_idle_ns_ : 0;
  const int64_t before_end = runnable_ == 0 ? std::max<int64_t>(exit.end_ns - last_ns_, 0) : 0;
  return {.start_ns = exit.start_ns,
          .wall_ns = wall_ns,
          .cpu_ns = exit.cpu_ns,
          .idle_ns = std::min(idle_ns_ - after_end + before_end, wall_ns),
          .peak_bytes = std::max(peak_bytes_, has_own_peak ? exit.peak_bytes : 0),
          .parallelism = static_cast<double>(runnable_ns_) / static_cast<double>(busy_ns),
          .ignores_children = ignores_children_};
}

}  // namespace bench
