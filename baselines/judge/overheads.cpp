#include "baselines/judge/overheads.hpp"

#include <cmath>

#include "baselines/model/statistics.hpp"

namespace bench {
namespace {

// Without the user's threshold these only decide what a report points out.
constexpr double kReportedSetupLimit = 0.25;
constexpr double kReportedLimit = 0.10;

// Empty unless every round has one.
std::vector<double> values_of(const Samples& side, Overhead overhead) {
  const auto found = side.overheads.find(overhead);
  return found != side.overheads.end() && found->second.size() == side.round_count()
             ? found->second
             : std::vector<double>();
}

RowVerdict memory_verdict(double ratio, double limit) {
  if (ratio == 0) return RowVerdict::unclear;
  if (ratio > 1 + limit) return RowVerdict::slower;
  return ratio * (1 + limit) < 1 ? RowVerdict::faster : RowVerdict::same;
}

MemoryChange compare_planned_memory(const CaseInfo& base, const CaseInfo& head) {
  constexpr double kLimit = 0.05;
  const auto peak = [](const CaseInfo& info) {
    return info.memory ? info.memory->peak_weight_bytes + info.memory->peak_activation_bytes : 0;
  };
  MemoryChange change{peak(base), peak(head)};
  change.verdict = memory_verdict(change.ratio(), kLimit);
  return change;
}

MemoryChange compare_process_memory(const Samples& base, const Samples& head, double limit) {
  const std::vector<double> before = values_of(base, Overhead::peak_memory);
  const std::vector<double> after = values_of(head, Overhead::peak_memory);
  MemoryChange change{std::llround(median(before)), std::llround(median(after))};
  change.verdict = memory_verdict(change.ratio(), limit);
  // An allocator's luck differs between processes.
  if (change.verdict == RowVerdict::slower &&
      (after.size() < 2 || quantile(after, 0.25) <= quantile(before, 0.75)))
    change.verdict = RowVerdict::unclear;
  return change;
}

}  // namespace

void compare_overheads(const Samples& base, const Samples& head, Method method,
                       const Policy& policy, RowThreshold threshold, Diff& found) {
  const auto compare = [&](Overhead overhead, const char* name,
                           double limit) -> std::optional<Change> {
    std::array<Series, 2> series;
    for (const size_t side : {0U, 1U}) {
      for (const double value : values_of(side == 0 ? base : head, overhead))
        series[side].push_back({value, value, {}, value});
      if (series[side].empty()) return std::nullopt;
    }
    threshold.limit = threshold.best_time_limit = limit;
    Change change =
        compare_quantity({.base = {series.data()}, .head = {&series[1]}}, method, threshold);
    change.name = name;
    change.limit = limit;
    return change;
  };
  const double setup_limit = policy.setup_threshold.value_or(kReportedSetupLimit);
  found.setup = compare(Overhead::setup, "set-up", setup_limit);
  found.first_iteration = compare(Overhead::first_iteration, "first iteration", setup_limit);
  found.cpu_time = compare(Overhead::cpu_time, "CPU time", kReportedLimit);
  found.planned_memory = compare_planned_memory(base.info, head.info);
  found.process_memory =
      compare_process_memory(base, head, policy.memory_threshold.value_or(kReportedLimit));
}

}  // namespace bench
