#include "harness/traces/pairing.hpp"

#include <algorithm>
#include <unordered_map>

namespace bench {

void EdgePairing::begin(int64_t time, uint32_t key, uint32_t type) {
  edges_.push_back({time, key, type});
}

void EdgePairing::end(int64_t time, uint32_t key) {
  if (!edges_.empty()) {
    const Edge last = edges_.back();
    if (last.type != kEnd && last.time == time && (key == 0 || key == last.key)) {
      instants_.push_back({time, 0, last.type});
      edges_.pop_back();
      return;
    }
  }
  edges_.push_back({time, key, kEnd});
}

size_t EdgePairing::finish(std::vector<Call>& calls) {
  const auto ends_first = [](const Edge& edge) { return std::pair(edge.time, edge.type != kEnd); };
  if (!std::ranges::is_sorted(edges_, {}, ends_first))
    std::ranges::stable_sort(edges_, {}, ends_first);

  constexpr int64_t kOpen = -1;
  // Stacks of calls by key, with all under key 0. Closed ones are dropped when they come on top.
  std::unordered_map<uint32_t, std::vector<size_t>> open;
  // The time of ends that came before their begins, which may follow at the same instant.
  std::unordered_multimap<uint32_t, int64_t> early;
  const auto innermost = [&](std::vector<size_t>& stack) -> Call* {
    while (!stack.empty() && calls[stack.back()].duration != kOpen) stack.pop_back();
    return stack.empty() ? nullptr : &calls[stack.back()];
  };
  size_t unmatched = 0;
  calls.reserve(calls.size() + (edges_.size() / 2) + instants_.size());
  for (const Edge& edge : edges_) {
    if (!early.empty() && early.begin()->second != edge.time) early = {};
    Call* const last_open = innermost(open[edge.key]);
    if (edge.type == kEnd && last_open != nullptr) {
      last_open->duration = edge.time - last_open->start;
    } else if (edge.type == kEnd) {
      early.emplace(edge.key, edge.time);
      ++unmatched;
    } else if (const auto partner = early.find(edge.key); partner != early.end()) {
      early.erase(partner);
      --unmatched;
      instants_.push_back({edge.time, 0, edge.type});
    } else {
      innermost(open[0]);
      for (const uint32_t key : {0U, edge.key}) open[key].push_back(calls.size());
      calls.push_back({edge.time, kOpen, edge.type, static_cast<uint32_t>(calls.size())});
    }
  }
  unmatched += std::erase_if(calls, [](const Call& call) { return call.duration == kOpen; });
  calls.insert(calls.end(), instants_.begin(), instants_.end());
  *this = {};
  return unmatched;
}

}  // namespace bench
