#pragma once

#include <atomic>
#include <ctime>
#include <vector>

#include "harness/system/own_clock.hpp"

namespace bench {

// Notes when the thread that made it had no core, so that the wall-clock times of another profiler
// can be turned into own time. A timer's signal that falls into a wait is handled as that wait
// ends. A process has one at most.
class WaitLog {
 public:
  WaitLog();
  WaitLog(const WaitLog&) = delete;
  WaitLog& operator=(const WaitLog&) = delete;
  ~WaitLog();

  // Waits are noted only in between.
  void resume();
  void pause();

  // A moment of the wall clock, less all the noted waits before it.
  int64_t own_time(int64_t wall_ns) const;

  // When each wait that ended between the two moments began and ended.
  std::vector<std::pair<int64_t, int64_t>> between(int64_t start_ns, int64_t end_ns) const;

 private:
  struct Wait {
    int64_t end = 0;
    // With all before it.
    int64_t sum = 0;
  };

  void look();

  OwnClock clock_;
  timer_t timer_{};
  // All the room is taken at the start, since a signal handler cannot allocate.
  std::vector<Wait> waits_;
  std::atomic<size_t> count_ = 1;
  int64_t seen_ = 0;
};

}  // namespace bench
