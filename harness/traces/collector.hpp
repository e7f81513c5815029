#pragma once

#include <array>
#include <map>
#include <tuple>

#include "harness/traces/event.hpp"
#include "harness/traces/pairing.hpp"

namespace bench {

// Sorts the events of a Chrome trace into lanes of calls, and counters.
class Collector {
 public:
  explicit Collector(const std::string& origin)
      : origin_(origin), types_(timeline_.types, origin) {}

  void take(const Event& event);
  Timeline finish();

 private:
  struct OpenLane {
    EdgePairing pairing;
    std::vector<Call> calls;
  };
  // pid, tid, and whether it is asynchronous.
  using LaneKey = std::tuple<std::string, std::string, bool>;

  OpenLane& lane_of(const Event& event, bool is_async);
  void take_edge(const Event& event, int64_t time);
  void take_counter(const Event& event, int64_t time);
  void link_launches();
  void require_few(size_t count) const;

  std::string origin_;
  Timeline timeline_;
  EventTypeTable types_;
  std::map<LaneKey, OpenLane> lanes_;
  std::map<LaneKey, OpenLane>::iterator last_lane_ = lanes_.end();
  std::map<std::string, std::string> process_names_;
  std::map<std::pair<std::string, std::string>, std::string> thread_names_;
  std::map<std::pair<std::string, std::string>, Counter> counters_;
  // The correlation id and the start of each call that has one.
  std::vector<std::pair<double, int64_t>> correlated_;
  std::array<size_t, 256> phase_counts_{};
  size_t without_time_ = 0;
};

}  // namespace bench
