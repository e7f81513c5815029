#pragma once

#include <atomic>
#include <functional>
#include <future>
#include <vector>

#include "harness/system/clock.hpp"

namespace bench {

// Serves as many requests as `durations` has room for, with so many in flight. Each thread takes
// the next as soon as it is done. Returns the time of the whole over the number of requests.
inline int64_t serve_in_flight(size_t concurrency, std::vector<int64_t>& durations,
                               const std::function<void(size_t request)>& serve) {
  std::atomic<size_t> next = 0;
  const int64_t start = now_ns();
  std::vector<std::future<void>> clients(concurrency);
  for (std::future<void>& client : clients) {
    client = std::async(std::launch::async, [&] {
      for (size_t at = next++; at < durations.size(); at = next++) {
        const int64_t begin = now_ns();
        serve(at);
        durations[at] = std::max<int64_t>(now_ns() - begin, 1);
      }
    });
  }
  for (std::future<void>& client : clients) client.get();
  return (now_ns() - start) / std::ssize(durations);
}

}  // namespace bench
