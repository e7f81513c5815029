#include "harness/sampling/short_turns.hpp"

#include <map>

namespace bench {
namespace {

constexpr double kShortestTurnNs = 1.5e6;
constexpr double kLongestTurnNs = 3 * kShortestTurnNs;

}  // namespace

ShortTurns::ShortTurns(const std::vector<LayerEstimate>& base,
                       const std::vector<LayerEstimate>& head) {
  std::map<std::string_view, size_t> places;
  for (size_t at = 0; at < head.size(); ++at) places.emplace(head[at].name, at);
  size_t last = 0;
  double time = 0;
  for (size_t at = 0; at < base.size(); ++at) {
    const auto found = places.find(base[at].name);
    if (at > 0 && found != places.end() && found->second > last)
      stops_.emplace_back(time, Stop{at, last = found->second});
    time += static_cast<double>(base[at].ns);
  }
  std::erase_if(stops_, [&](const auto& stop) { return stop.first + kShortestTurnNs > time; });
}

bool ShortTurns::has_stops() const {
  return !stops_.empty() && stops_.back().first >= kLongestTurnNs;
}

std::vector<ShortTurns::Stop> ShortTurns::draw(std::mt19937& random) const {
  std::uniform_real_distribution length(kShortestTurnNs, kLongestTurnNs);
  std::vector<Stop> drawn;
  double next = length(random);
  for (const auto& [time, stop] : stops_) {
    if (time < next) continue;
    drawn.push_back(stop);
    next = time + length(random);
  }
  return drawn;
}

}  // namespace bench
