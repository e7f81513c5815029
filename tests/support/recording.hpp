#pragma once

#include <array>
#include <map>
#include <random>

#include "base/files.hpp"
#include "baselines/history/record.hpp"
#include "baselines/judge/policy.hpp"

namespace bench::test {

// Factors by layer name; "*" is for all.
using Slowdown = std::map<std::string, double>;

// Per-layer times of unchanged code: rounds of two processes that took turns. The file is gzipped
// CSV with the columns round, side, iteration and then "Operator:layer", in nanoseconds.
class NoiseRecording {
 public:
  explicit NoiseRecording(const Path& file);

  size_t round_count() const { return rounds_.size(); }

  // The layers whose share of the time is about 1%, or else the nearest one.
  std::vector<std::string> one_percent_layers() const;

  // The gate's own sampling loop, with workers that have no clock, over the rounds from `first` on,
  // wrapping around. With `swapped`, the two processes change roles. A stored baseline takes the
  // first of them.
  Outcome replay(Method method, size_t first, bool swapped, const Slowdown& slowdown) const;

  // A paired gate on unchanged code, whose rounds are drawn at random, each with its sides in a
  // random order.
  Outcome resample(const Policy& policy, std::mt19937& random) const;

  // A paired comparison of so many rounds, drawn at random, as a history record.
  Record draw(RecordKind kind, size_t rounds, double factor, std::mt19937& random) const;

 private:
  Case case_of(size_t round, bool second, const Slowdown& slowdown) const;

  std::vector<Row> rows_;
  // By round, side and iteration.
  std::vector<std::array<std::vector<std::vector<double>>, 2>> rounds_;
  // Each round on its own, as a record.
  mutable std::vector<Record> singles_;
};

// A run a night and a baseline update after each tenth. The code is slower by `factor` from the run
// `step_at` on.
std::vector<Record> simulated_history(const NoiseRecording& noise, size_t runs, size_t step_at,
                                      double factor, unsigned seed);

// Night 0 is 2010-01-01, at the commit c000000aaa...
std::string day_text(size_t night);
std::string commit_of_night(size_t night);

}  // namespace bench::test
