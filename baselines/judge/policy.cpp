#include "baselines/judge/policy.hpp"

#include <fnmatch.h>

#include <algorithm>

namespace bench {

bool matches_pattern(const std::string& pattern, const std::string& name) {
  return pattern == name || ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

std::optional<double> Policy::limit_for(Level level, const std::string& name) const {
  const std::optional<double> limit = named_limit(level, name);
  return limit ? limit : thresholds[static_cast<size_t>(level)];
}

std::optional<double> Policy::named_limit(Level level, const std::string& name) const {
  std::optional<double> limit;
  for (const PatternLimit& each : pattern_limits) {
    if (each.level == level && matches_pattern(each.pattern, name)) limit = each.limit;
  }
  return limit;
}

const Waiver* Policy::waiver_for(const std::string& layer) const {
  const Waiver* best = nullptr;
  for (const Waiver& waiver : waivers) {
    const bool covers = std::ranges::any_of(
        waiver.layers, [&](const std::string& pattern) { return matches_pattern(pattern, layer); });
    if (covers && (best == nullptr || waiver.max_ratio > best->max_ratio)) best = &waiver;
  }
  return best;
}

const Waiver* Policy::waiver_of_total() const {
  const Waiver* best = nullptr;
  for (const Waiver& waiver : waivers) {
    if (waiver.layers.empty() && waiver.max_total_ratio &&
        (best == nullptr || waiver.max_total_ratio > best->max_total_ratio))
      best = &waiver;
  }
  return best;
}

const Waiver* Policy::waiver_for(Accepted what) const {
  const auto found = std::ranges::find_if(
      waivers, [&](const Waiver& waiver) { return waiver.accepts.contains(what); });
  return found == waivers.end() ? nullptr : &*found;
}

}  // namespace bench
