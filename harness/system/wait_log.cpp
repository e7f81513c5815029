#include "harness/system/wait_log.hpp"

#include <sys/syscall.h>
#include <csignal>
#include <span>

#include "base/error.hpp"

namespace bench {

WaitLog::WaitLog() : waits_(size_t{1} << 15) {
  struct sigaction action{};
  action.sa_flags = SA_RESTART | SA_SIGINFO;
  action.sa_sigaction = [](int /*signal*/, siginfo_t* info, void* /*context*/) {
    static_cast<WaitLog*>(info->si_value.sival_ptr)->look();
  };
  sigevent event{};
  event.sigev_value.sival_ptr = this;
  event.sigev_signo = SIGRTMIN;
  event.sigev_notify = SIGEV_THREAD_ID;
  event._sigev_un._tid = static_cast<pid_t>(::syscall(SYS_gettid));
  if (::sigaction(SIGRTMIN, &action, nullptr) != 0 ||
      ::timer_create(CLOCK_MONOTONIC, &event, &timer_) != 0)
    fail("cannot make a timer: {}.", system_message(errno));
}

WaitLog::~WaitLog() { ::timer_delete(timer_); }

void WaitLog::resume() {
  // Shorter than the slices that Linux gives a busy thread.
  constexpr timespec kPeriod{0, 600'000};
  seen_ = clock_.waited_ns();
  const itimerspec running{kPeriod, kPeriod};
  ::timer_settime(timer_, 0, &running, nullptr);
}

void WaitLog::pause() {
  const itimerspec stopped{};
  ::timer_settime(timer_, 0, &stopped, nullptr);
}

void WaitLog::look() {
  const int64_t waited = clock_.waited_ns();
  const int64_t end = now_ns();
  if (waited == seen_ || count_ == waits_.size()) return;
  waits_[count_] = {end, waits_[count_ - 1].sum + waited - seen_};
  ++count_;
  seen_ = waited;
}

std::vector<std::pair<int64_t, int64_t>> WaitLog::between(int64_t start_ns, int64_t end_ns) const {
  std::vector<std::pair<int64_t, int64_t>> found;
  for (size_t at = 1; at < count_; ++at) {
    const Wait& wait = waits_[at];
    if (wait.end > start_ns && wait.end <= end_ns)
      found.emplace_back(wait.end - (wait.sum - waits_[at - 1].sum), wait.end);
  }
  return found;
}

int64_t WaitLog::own_time(int64_t wall_ns) const {
  const std::span noted = std::span(waits_).first(count_);
  const auto next = std::ranges::upper_bound(noted.subspan(1), wall_ns, {}, &Wait::end);
  const int64_t own = wall_ns - (next - 1)->sum;
  // Within a wait, it stands still.
  return next == noted.end() ? own : std::min(own, next->end - next->sum);
}

}  // namespace bench
