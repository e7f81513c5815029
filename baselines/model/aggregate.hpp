#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "baselines/model/result.hpp"

namespace bench {

// In nanoseconds. A double holds sums of whole ones exactly for up to a hundred days.
struct CallStats {
  int64_t calls = 0;
  double total = 0;
  double min = 0;
  double max = 0;

  void add(double time) {
    min = calls == 0 ? time : std::min(min, time);
    max = std::max(max, time);
    total += time;
    ++calls;
  }
  double average() const { return calls == 0 ? 0 : total / static_cast<double>(calls); }
  bool operator==(const CallStats&) const = default;
};

// Self times, so that operators add up to the whole.
struct OpStats {
  std::string name;
  CallStats time{};
  // Of the calls within iterations.
  double calls_per_iteration = 0;
  // As for a layer.
  double typical = 0;
};

// Whole durations, with all that the layer contains.
struct LayerStats {
  const Row* row = nullptr;
  CallStats time{};
  double median = 0;
  // The interquartile range as a fraction of the median.
  double spread = 0;
  // The median of its time in an iteration, with all its calls. Where most iterations do not run
  // it, the mean.
  double typical = 0;
};

// Both are in the order of first execution, and leave out what was never called.
std::vector<OpStats> aggregate_ops(const Case& result);
std::vector<LayerStats> aggregate_layers(const Case& result);

// The least time that this machine allows one call of a layer; 0 where it is not known.
inline double roof_ns(const Row& row) {
  return static_cast<double>(std::max(row.cost.compute_roof_ns, row.cost.memory_roof_ns));
}
inline bool is_compute_bound(const Row& row) {
  return row.cost.compute_roof_ns >= row.cost.memory_roof_ns;
}

double total_time(const std::vector<OpStats>& ops);
// What every share is of: the median of the iterations in which the rows were timed, or the sum of
// their typical times where that is more, as when calls overlap.
double typical_whole(const Case& result);
// The median of the time in an iteration during which no operator runs on any thread.
double time_outside_operators(const Case& result);
// Those of the unprofiled iterations, where there are any.
std::vector<double> iteration_times(const Case& result);

}  // namespace bench
