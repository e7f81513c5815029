#pragma once

#include <vector>

#include "harness/traces/timeline.hpp"

namespace bench {

// Joins the begin and end events of one lane into calls, in whatever order the file has them.
class EdgePairing {
 public:
  // `key` is equal for events of one name; an end with key 0 closes the innermost open call.
  void begin(int64_t time, uint32_t key, uint32_t type);
  void end(int64_t time, uint32_t key);

  // Adds the calls, and returns how many events found no partner.
  size_t finish(std::vector<Call>& calls);

 private:
  static constexpr uint32_t kEnd = UINT32_MAX;

  struct Edge {
    int64_t time;
    uint32_t key;
    // kEnd for an end.
    uint32_t type;
  };

  std::vector<Edge> edges_;
  // Calls of no length, joined at once: sorting by time could not tell their ends from others'.
  std::vector<Call> instants_;
};

}  // namespace bench
