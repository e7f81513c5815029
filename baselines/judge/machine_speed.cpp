#include "baselines/judge/machine_speed.hpp"

#include <algorithm>

namespace bench {
namespace {

using Times = std::vector<double>;

double slowdown_at_best(const Times& base, const Times& head) {
  // Controls have noise of their own, and the limits already cover this much.
  constexpr double kTolerated = 1.04;
  return std::ranges::min(head) / std::max(std::ranges::min(base), 1.0) / kTolerated;
}

// Latencies differ at least threefold between placements, and up to twofold within one.
ptrdiff_t rounds_placed_like(double latency, const Times& rounds) {
  constexpr double kAlike = 2.5;
  return std::ranges::count_if(rounds, [&](double other) {
    return std::max(latency, other) < kAlike * std::min(latency, other);
  });
}

// A placement of a single round needs no match: the gap to the base's second-best round covers it.
double cost_of_missed_placement(const Times& base, const Times& head) {
  constexpr ptrdiff_t kEnoughRounds = 4;
  // The judge squares it. An operator took up to 1.7 times as long in one placement as in another.
  constexpr double kCost = 1.4;
  const bool missed = std::ranges::any_of(base, [&](double latency) {
    return rounds_placed_like(latency, base) > 1 &&
           rounds_placed_like(latency, head) < kEnoughRounds;
  });
  return missed ? kCost : 1;
}

}  // namespace

double machine_slowdown_of(const Samples& base, const Samples& head) {
  double worst = 1;
  for (const auto& [name, before] : base.controls) {
    const auto now = head.controls.find(name);
    if (before.empty() || now == head.controls.end() || now->second.empty()) continue;
    worst =
        std::max(worst, name == kCoreLatencyControl ? cost_of_missed_placement(before, now->second)
                                                    : slowdown_at_best(before, now->second));
  }
  return worst;
}

double machine_speedup_of(const Samples& base, const Samples& head) {
  // Under this it is the controls' own noise. Beyond it, all of it could hide a slowdown.
  constexpr double kLeastSpell = 1.03;
  double most = 1;
  for (const auto& [name, before] : base.controls) {
    const auto now = head.controls.find(name);
    if (name == kCoreLatencyControl || before.empty() || now == head.controls.end() ||
        now->second.empty())
      continue;
    most = std::max(most, std::ranges::min(before) / std::max(std::ranges::min(now->second), 1.0));
  }
  return most > kLeastSpell ? most : 1;
}

}  // namespace bench
