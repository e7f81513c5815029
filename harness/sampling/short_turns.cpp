#include "harness/sampling/short_turns.hpp"

#include <map>

namespace bench {

ShortTurns::ShortTurns(const std::vector<LayerEstimate>& base,
                       const std::vector<LayerEstimate>& head) {
  std::map<std::string_view, size_t> places;
  for (size_t at = 0; at < head.size(); ++at) places.emplace(head[at].name, at);
  size_t last = 0;
  for (size_t at = 0; at < base.size(); ++at) {
    const auto found = places.find(base[at].name);
    if (at > 0 && found != places.end() && found->second > last)
      stops_.emplace_back(iteration_ns_, Stop{at, last = found->second});
    iteration_ns_ += static_cast<double>(base[at].ns);
  }
}

std::vector<ShortTurns::Stop> ShortTurns::draw(std::mt19937& random) const {
  constexpr double kShortestNs = 1.5e6;
  std::uniform_real_distribution length(kShortestNs, 3 * kShortestNs);
  std::vector<Stop> drawn;
  double next = length(random);
  for (const auto& [time, stop] : stops_) {
    if (time < next || time + kShortestNs > iteration_ns_) continue;
    drawn.push_back(stop);
    next = time + length(random);
  }
  return drawn;
}

}  // namespace bench
