#pragma once

#include "baselines/history/trend.hpp"

namespace bench {

// A change point of one row, as one series of its points shows it.
struct Sighting {
  RowStep step{};
  // Whether it is so large that noise cannot have moved it to a neighbouring run.
  bool is_sharp = false;
};

// `z` and `lasting` are as for find_shifts().
std::vector<Sighting> sightings_in(const RowTrend& series, size_t row, double z, size_t lasting);

// Whether the series of one kind of machine runs on through that change point without it.
bool contradicts(const RowTrend& series, const RowStep& step);

// Gathers those that happened together. The trend must have its runs and its rows' points.
std::vector<HistoryStep> steps_of(std::vector<Sighting> sightings, const Trend& trend);

}  // namespace bench
