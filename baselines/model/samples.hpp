#pragma once

#include <map>
#include <string>
#include <vector>

#include "baselines/model/result.hpp"

namespace bench {

// Stands in for a time of zero wherever one would be divided by.
inline constexpr double kLeastTime = 1e-3;

// One quantity in one round, in nanoseconds per iteration.
struct RoundTimes {
  double min = 0;
  double median = 0;
  // One for each iteration that has the quantity. A stored baseline does not keep them.
  std::vector<double> values{};
  // 0 where it is not known.
  double max = 0;
};

// One quantity over the rounds.
using Series = std::vector<RoundTimes>;

// The samples of one side of a comparison. All tracks have one entry per round, except that
// those of a benchmark end with its last round while its suite is being judged.
struct Samples {
  CaseInfo info{};
  Series total{};
  // The iteration's time outside its layers; negative where layers run side by side.
  Series between{};
  // Both by row: with, and without, the calls inside it.
  std::vector<Series> whole{};
  std::vector<Series> self{};
  // Over all rounds. A row's times are those of the iterations that it did not miss.
  int64_t iterations = 0;
  std::vector<int64_t> missed{};
  // The times of fixed loops run beside each round, by name. They show how fast the machine was.
  std::map<std::string, std::vector<double>> controls{};

  // By Metric::name: a value for each round that had one.
  std::map<std::string_view, std::vector<double>> metrics{};
  // Whether `total` is of other iterations than the rows, which ran with the profiler off.
  bool total_is_unprofiled = false;
  // Other than the first round's, and see CaseInfo::outputs_drift. These two are not saved.
  size_t rounds_with_other_outputs = 0;
  size_t rounds_with_drifting_outputs = 0;

  size_t round_count() const { return total.size(); }

  // Adds every round of the case. Its rows are matched with the earlier ones by name.
  void add(const Case& result);

  // Adds the rounds of a side that has the very same rows.
  void append(const Samples& other);
};

// Every total, in order. A stored baseline has none.
std::vector<double> iteration_times(const Samples& side);

// The most iterations that one process ran, warm-up aside; 0 if that is not known.
size_t longest_round(const Samples& side);

// Tracks whose sum is one quantity.
using Parts = std::vector<const Series*>;

// The sum of each part's best time. Noise only adds time, and a short part finds a quiet moment far
// sooner than a whole iteration does. With `rank` 1, each part's second-best round counts instead.
// A round in which a part took no time at all lacked it, and does not count.
double best_time(const Parts& parts, size_t rank = 0);

// The parts whose best times make the best estimate of an undisturbed iteration.
Parts total_parts(const Samples& side);

}  // namespace bench
