#include "baselines/history/change_points.hpp"

#include <algorithm>
#include <cmath>

namespace bench {
namespace {

// A Kalman filter of a level that moves only with the error of links.
struct LevelFilter {
  double level = 0;
  double variance = 1e6;

  void observe(const Point& point) {
    const double gain = variance / (variance + point.variance);
    level += gain * (point.level - level);
    variance = gain * point.variance;
  }
};

struct Split {
  Shift shift;
  double z = 0;
};

// Where all that comes before and all that comes after disagree most.
Split best_split(std::span<const Point> points) {
  std::vector<LevelFilter> from_right(points.size());
  LevelFilter estimate;
  for (size_t at = points.size(); at-- > 0;) {
    estimate.observe(points[at]);
    estimate.variance += points[at].link_variance;
    from_right[at] = estimate;
  }
  Split best;
  estimate = {};
  for (size_t at = 1; at < points.size(); ++at) {
    estimate.variance += points[at - 1].link_variance;
    estimate.observe(points[at - 1]);
    const double size = from_right[at].level - estimate.level;
    const double z = std::abs(size) / std::sqrt(estimate.variance + from_right[at].variance);
    if (z > best.z) best = {{at, size}, z};
  }
  return best;
}

std::vector<Shift> all_shifts(std::span<const Point> points, double z, double least_size) {
  std::vector<size_t> cuts = {0, points.size()};
  std::vector<std::pair<size_t, size_t>> stretches = {{0, points.size()}};
  while (!stretches.empty()) {
    const auto [first, last] = stretches.back();
    stretches.pop_back();
    const Split split = best_split(points.subspan(first, last - first));
    if (split.z < z) continue;
    cuts.push_back(first + split.shift.at);
    stretches.insert(stretches.end(), {{first, cuts.back()}, {cuts.back(), last}});
  }
  std::ranges::sort(cuts);
  // A cut that was found beside other steps is placed and sized again between its neighbours.
  std::vector<Shift> shifts;
  for (size_t at = 1; at + 1 < cuts.size(); ++at) {
    const Split split = best_split(points.subspan(cuts[at - 1], cuts[at + 1] - cuts[at - 1]));
    cuts[at] = cuts[at - 1] + (split.z < z ? 0 : split.shift.at);
    if (split.z >= z && std::abs(split.shift.size) >= least_size)
      shifts.push_back({cuts[at], split.shift.size});
  }
  return shifts;
}

// The points from `first` up to `second` of a level that did not last; none if there is no such.
std::pair<size_t, size_t> excursion(const std::vector<Shift>& shifts, size_t count,
                                    size_t lasting) {
  for (size_t at = 0; at < shifts.size(); ++at) {
    const bool is_last = at + 1 == shifts.size();
    const size_t end = is_last ? count : shifts[at + 1].at;
    if (end - shifts[at].at < lasting && (is_last || shifts[at].size * shifts[at + 1].size < 0))
      return {shifts[at].at, end};
  }
  return {};
}

}  // namespace

std::vector<Shift> find_shifts(std::span<const Point> points, double z, double least_size,
                               size_t lasting) {
  std::vector<Point> kept(points.begin(), points.end());
  for (;;) {
    std::vector<Shift> shifts = all_shifts(kept, z, least_size);
    auto [first, end] = excursion(shifts, kept.size(), lasting);
    // The very first runs have only their baseline to be set against.
    if (first == end && !shifts.empty() && shifts[0].at < lasting &&
        kept[0].log_ratio / shifts[0].size < -0.5)
      end = shifts[0].at;
    if (first == end) {
      const auto place_of = [&](size_t at) {
        return static_cast<size_t>(std::ranges::lower_bound(points, kept[at].run, {}, &Point::run) -
                                   points.begin());
      };
      for (Shift& shift : shifts) shift = {place_of(shift.at), shift.size, place_of(shift.at - 1)};
      return shifts;
    }
    for (size_t at = first; at < end && end < kept.size(); ++at)
      kept[end].link_variance += kept[at].link_variance;
    kept.erase(kept.begin() + static_cast<ptrdiff_t>(first),
               kept.begin() + static_cast<ptrdiff_t>(end));
  }
}

}  // namespace bench
