#include "baselines/judge/tournament.hpp"

#include <algorithm>
#include <cmath>

#include "baselines/judge/sequential.hpp"

namespace bench {
namespace {

// That a pair is ever told apart in the wrong order.
constexpr double kGapRisk = 0.025;
// Less than this is luck that every round of a run may share, such as the place of a file in
// memory.
constexpr double kLeastGap = 0.01;

}  // namespace

bool Gap::is_clear() const { return std::abs(value) > std::max(margin, kLeastGap); }

// Starts from knowing next to nothing, and takes in one pair after another.
void Tournament::fit() {
  constexpr double kUnknown = 1e4;
  const size_t count = entrants_.size();
  times_.assign(count, 0);
  covariances_.assign(count, times_);
  for (size_t at = 0; at < count; ++at) covariances_[at][at] = kUnknown;
  for (const auto& [pair, played] : rounds_) {
    const Estimate estimate = estimate_of(played);
    const double margin = estimate.margin(kGapRisk);
    std::vector<double> link(count);
    for (size_t at = 0; at < count; ++at)
      link[at] = covariances_[at][pair.first] - covariances_[at][pair.second];
    const double variance = link[pair.first] - link[pair.second] + (margin * margin);
    const double surprise = estimate.mean - (times_[pair.first] - times_[pair.second]);
    for (size_t at = 0; at < count; ++at) {
      times_[at] += link[at] * surprise / variance;
      for (size_t other = 0; other < count; ++other)
        covariances_[at][other] -= link[at] * link[other] / variance;
    }
  }
}

Gap Tournament::gap(size_t first, size_t second) const {
  const double variance =
      covariances_[first][first] + covariances_[second][second] - (2 * covariances_[first][second]);
  return {times_[first] + entrants_[first].handicap - times_[second] - entrants_[second].handicap,
          std::sqrt(std::max(variance, 0.0))};
}

bool Tournament::play_next_rounds(size_t entrant) {
  // One that seems so far behind is not worth many rounds.
  constexpr double kFarBehind = 0.5;
  constexpr size_t kMostRounds = 16;
  const Gap behind = gap(entrant, leader_);
  if (behind.is_clear() || behind.margin < kLeastGap) return false;
  const auto pair = std::pair<size_t, size_t>(std::minmax(entrant, leader_));
  std::vector<double>& played = rounds_[pair];
  if (played.size() >= (behind.value > kFarBehind ? kFewestPairedRounds + 1 : kMostRounds))
    return false;
  do {
    played.push_back(play_(pair.first, pair.second));
  } while (played.size() < kFewestPairedRounds);
  fit();
  return true;
}

size_t Tournament::settle(std::vector<Entrant> entrants) {
  entrants_ = std::move(entrants);
  leader_ = static_cast<size_t>(
      std::ranges::min_element(entrants_, {},
                               [](const Entrant& each) {
                                 return std::pair(!each.may_lead, each.guess + each.handicap);
                               }) -
      entrants_.begin());
  fit();
  for (bool goes_on = true; goes_on;) {
    goes_on = false;
    for (size_t at = 0; at < entrants_.size(); ++at) {
      goes_on = play_next_rounds(at) || goes_on;
      if (const Gap own = gap(at, leader_);
          !entrants_[at].may_lead || !own.is_clear() || own.value > 0)
        continue;
      leader_ = at;
      goes_on = true;
    }
  }
  return leader_;
}

std::vector<std::pair<size_t, int64_t>> Tournament::places() const {
  std::vector<std::pair<size_t, int64_t>> order(entrants_.size());
  for (size_t at = 0; at < order.size(); ++at) order[at].first = at;
  std::ranges::stable_sort(order, {},
                           [&](const auto& each) { return gap(each.first, leader_).value; });
  for (size_t at = 0, head = 0; at < order.size(); ++at) {
    if (gap(order[at].first, order[head].first).is_clear()) head = at;
    order[at].second = static_cast<int64_t>(head) + 1;
  }
  return order;
}

size_t Tournament::rounds_of(size_t entrant) const {
  size_t count = 0;
  for (const auto& [pair, played] : rounds_)
    count += pair.first == entrant || pair.second == entrant ? played.size() : 0;
  return count;
}

}  // namespace bench
