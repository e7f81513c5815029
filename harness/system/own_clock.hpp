#pragma once

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "harness/system/clock.hpp"

namespace bench {

// Of the time between two readings of the waits. A wait may have fallen into a reading, and must
// not be taken off as well: a time that is too long is noise, but one too short passes for the
// best.
constexpr int64_t own_part(int64_t between_ns, int64_t waited_ns, int64_t readings_ns) {
  const int64_t surely_waited = std::max<int64_t>(waited_ns - readings_ns, 0);
  return surely_waited < between_ns ? between_ns - surely_waited : between_ns;
}

// The own time of the thread that made it: the wall clock, less the time for which that thread was
// ready and had no core. Sleep and I/O count. Reading it takes a microsecond, which does not.
class OwnClock {
 public:
  OwnClock() : file_(::open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC)) {}
  OwnClock(const OwnClock&) = delete;
  OwnClock& operator=(const OwnClock&) = delete;
  ~OwnClock() { ::close(file_); }

  // Some kernels and sandboxes keep no such count.
  bool works() const { return waited_ns() >= 0; }

  // All the time that the thread has waited for a core; negative if that is not known. A signal
  // handler may call it.
  int64_t waited_ns() const {
    // The time that it ran, the time that it waited, and how often it got a core.
    std::array<char, 80> text{};
    const char* const end =
        text.data() + std::max<ssize_t>(::pread(file_, text.data(), text.size(), 0), 0);
    std::array<int64_t, 3> numbers{};
    const char* at = text.data();
    for (int64_t& number : numbers) {
      if (at < end) at = std::from_chars(at, end, number).ptr + 1;
    }
    return numbers[2] > 0 ? numbers[1] : -1;
  }

  // Sets it to the wall clock, and returns that.
  int64_t restart() {
    now();
    return own_ = wall_;
  }

  int64_t now() {
    constexpr int64_t kInterruptedNs = 50'000;
    const int64_t asked = now_ns();
    int64_t waited = waited_ns();
    int64_t answered = now_ns();
    int64_t reading = answered - asked;
    if (reading > kInterruptedNs) {
      waited = waited_ns();
      reading = now_ns() - answered;
      answered += reading;
    }
    own_ += own_part(asked - wall_, waited - waited_, reading_ + answered - asked);
    reading_ = reading;
    wall_ = answered;
    waited_ = waited;
    return own_;
  }

 private:
  int file_;
  // At the last reading.
  int64_t own_ = 0;
  int64_t wall_ = 0;
  int64_t waited_ = 0;
  int64_t reading_ = 0;
};

// How often the calling thread has given up its core of its own accord.
inline int64_t thread_sleeps() {
  rusage usage{};
  ::getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nvcsw;
}

// By the wall clock if there is no other.
inline int64_t now_ns(OwnClock* clock) { return clock != nullptr ? clock->now() : now_ns(); }
inline int64_t restarted_ns(OwnClock* clock) {
  return clock != nullptr ? clock->restart() : now_ns();
}

}  // namespace bench
