#pragma once

#include <span>
#include <vector>

namespace bench {

// The variance of a link of which nothing is known.
inline constexpr double kUnknownVariance = 1;

// One run's view of one row, on a logarithmic scale.
struct Point {
  // The index of the run.
  size_t run = 0;
  double level = 0;
  double variance = 0;
  // The variance of the links between this run's baseline and that of the point before. It shifts
  // this and all later points alike, which is why a chain of ratios wanders.
  double link_variance = 0;
  // On that run's machine; 0 if it is not known.
  double ms = 0;
  // Against that run's own baseline.
  double log_ratio = 0;
};

struct Shift {
  // The first point at the new level.
  size_t at = 0;
  double size = 0;
  // The last point at the old level.
  size_t before = 0;
};

// The steps of at least `least_size` that lie `z` standard errors from none, in order. A level that
// fewer than `lasting` points had is none, unless it lies on the way from one to the next.
std::vector<Shift> find_shifts(std::span<const Point> points, double z, double least_size,
                               size_t lasting);

}  // namespace bench
