#pragma once

#include <deque>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "baselines/model/result.hpp"
#include "harness/api/include/bench/profiler.hpp"
#include "harness/system/own_clock.hpp"
#include "harness/traces/timeline.hpp"

namespace bench::profiler {

struct MemoryEvent {
  MemoryAction action;
  uint32_t type;
  uint32_t thread;
  int64_t time;
  int64_t bytes;
  int64_t order;
};

// All that was recorded. A type is a row of the case, and a thread a lane.
struct Snapshot {
  Case scopes;
  // In order of time. The case has their running total as a counter.
  std::vector<MemoryEvent> memory;
};

// One thread's events. Its lock is contended only while a snapshot is taken.
class EventLog {
 public:
  // The calling thread's, which outlives the thread.
  static EventLog& own();

  static Snapshot snapshot(bool reset);

  // Its place among a snapshot's lanes.
  uint32_t lane() const { return lane_; }

  // What this thread's scopes are timed by, if not the wall clock.
  OwnClock* clock = nullptr;

  uint32_t type_of(std::string_view name, std::string_view category);
  void add_scope(uint32_t type, int64_t start, int64_t end);
  void add_memory(const MemoryEvent& event);

 private:
  using EventType = std::pair<std::string, std::string>;

  uint32_t lane_ = 0;
  std::mutex lock_;
  std::deque<EventType> types_;
  std::unordered_multimap<std::string_view, uint32_t> by_name_;
  std::deque<Span> spans_;
  std::deque<MemoryEvent> memory_;
};

std::string trace_text(const Snapshot& snapshot);

}  // namespace bench::profiler
