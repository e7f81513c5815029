#include "harness/traces/dialects/samples.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"

namespace bench {
namespace {

constexpr int64_t kTicksPerNanosecond = 1000;

}  // namespace

SampleTable::SampleTable(const std::string& source, const Traits& traits)
    : result_{.info = {.source = source, .ticks_per_ns = kTicksPerNanosecond, .traits = traits}} {}

bool SampleTable::add(const Row& row, double nanoseconds) {
  constexpr double kLongestNs = 1e13;
  if (std::isnan(nanoseconds) || nanoseconds < 0 || nanoseconds >= kLongestNs) return false;
  const auto [place, is_new] = places_.emplace(row.name, times_.size());
  if (is_new) {
    result_.info.rows.push_back(row);
    times_.emplace_back();
  }
  times_[place->second].push_back(std::llround(nanoseconds * kTicksPerNanosecond));
  return true;
}

bool SampleTable::add_aggregate(const Row& row, double nanoseconds, double deviation) {
  if (!add(row, nanoseconds)) return false;
  if (!widest_ || deviation > widest_->first) widest_ = {deviation, row.name};
  return true;
}

void SampleTable::note_failure(const std::string& name, const std::string& why) {
  constexpr size_t kMostWarnings = 10;
  std::vector<std::string>& failures = result_.info.failures;
  if (std::ranges::count(failures, name) > 0) return;
  failures.push_back(name);
  if (failures.size() > kMostWarnings) return;
  result_.info.warnings.push_back(
      fmt::format("dropped '{}', which failed or was skipped: {}.{}", name, why,
                  failures.size() == kMostWarnings ? " --format json lists any more." : ""));
}

Case SampleTable::finish() {
  if (times_.empty()) return std::move(result_);
  if (widest_)
    result_.info.warnings.push_back(fmt::format(
        "the file has one time for a benchmark, and no samples.{} That can rank the benchmarks and "
        "show the size of a change. It cannot prove one, since a deviation within a run says "
        "nothing of the noise between runs. A verdict needs five or more files a side.",
        widest_->first > 0 ? fmt::format(" Its largest deviation is {:.1f}%, in '{}'.",
                                         100 * widest_->first, widest_->second)
                           : ""));
  // Repetitions that not every row has would make iterations unequal, so they stand outside.
  const size_t common = std::ranges::min(times_, {}, &std::vector<int64_t>::size).size();
  std::vector<Iteration>& iterations = result_.rounds.emplace_back().iterations;
  iterations.resize(common);
  int64_t clock = 0;
  const auto span_of = [&](uint32_t row, size_t repetition) {
    const int64_t ticks = times_[row][repetition];
    if (clock > INT64_MAX / 2) fail("its times add up to more than fifty days");
    return Span{row, 0, std::exchange(clock, clock + ticks), ticks, ticks};
  };
  for (size_t repetition = 0; repetition < common; ++repetition) {
    Iteration& iteration = iterations[repetition];
    iteration.start = clock;
    for (uint32_t row = 0; row < times_.size(); ++row)
      iteration.spans.push_back(span_of(row, repetition));
    iteration.duration = clock - iteration.start;
  }
  std::map<std::string, int> seen;
  for (uint32_t row = 0; row < times_.size(); ++row) {
    Row& layer = result_.info.rows[row];
    layer.label = fmt::format("{}_{}", layer.op, ++seen[layer.op]);
    for (size_t extra = common; extra < times_[row].size(); ++extra)
      result_.outside.push_back(span_of(row, extra));
  }
  return std::move(result_);
}

}  // namespace bench
