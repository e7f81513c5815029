#include "harness/traces/collector.hpp"

#include <algorithm>

#include "reports/wording.hpp"

namespace bench {
namespace {

std::string kind_of_phase(char phase) {
  switch (phase) {
    case 'M': return "metadata";
    case 'C': return "counter";
    case 'i':
    case 'I': return "instant";
    case 'b':
    case 'e': return "asynchronous";
    case 'B':
    case 'E':
    case 'X': return "duration";
    default: return "other";
  }
}

}  // namespace

void Collector::require_few(size_t count) const {
  if (count <= kMostDistinctNames) return;
  fail("'{}' has more than {} threads or counters, which is past what bench reads.", origin_,
       kMostDistinctNames);
}

Collector::OpenLane& Collector::lane_of(const Event& event, bool is_async) {
  const auto key = std::tie(event.pid, event.tid, is_async);
  if (last_lane_ == lanes_.end() || last_lane_->first != key) {
    last_lane_ = lanes_.try_emplace({event.pid, is_async ? "" : event.tid, is_async}).first;
    require_few(lanes_.size());
  }
  return last_lane_->second;
}

void Collector::take_edge(const Event& event, int64_t time) {
  const bool is_async = event.phase == 'b' || event.phase == 'e';
  // MXNet writes every operator call a second time in this way.
  if (is_async && event.type.category == std::string_view("operator")) return;
  const std::hash<std::string> hash;
  const size_t mixed = hash(event.type.name) + (is_async ? 3 * hash(event.id) : 0);
  const uint32_t key = event.type.name.empty() && !is_async ? 0 : static_cast<uint32_t>(mixed) | 1U;
  EdgePairing& pairing = lane_of(event, is_async).pairing;
  if (event.phase == 'B' || event.phase == 'b') {
    pairing.begin(time, key, types_.index_of(event.type));
  } else {
    pairing.end(time, key);
  }
}

void Collector::take_counter(const Event& event, int64_t time) {
  for (const auto& [series, value] : event.numbers) {
    const std::string& name = event.type.name;
    Counter& counter = counters_[{event.type.category,
                                  series == name ? name : fmt::format("{} {}", name, series)}];
    counter.times.push_back(time);
    counter.values.push_back(value);
    require_few(counters_.size());
  }
}

// Kernels share an id with the call that launched them, which began first.
void Collector::link_launches() {
  std::ranges::sort(correlated_);
  for (size_t at = 1, launch = 0; at < correlated_.size(); ++at) {
    if (correlated_[at].first != correlated_[launch].first) {
      launch = at;
    } else {
      timeline_.launches[correlated_[at].second] = correlated_[launch].second;
    }
  }
}

void Collector::take(const Event& event) {
  ++phase_counts_[static_cast<unsigned char>(event.phase)];
  if (event.phase == 'M') {
    if (event.type.name == "process_name") process_names_[event.pid] = event.type.layer;
    if (event.type.name == "thread_name") thread_names_[{event.pid, event.tid}] = event.type.layer;
    return;
  }
  if (std::ranges::count(std::string_view("BEbeXC"), event.phase) == 0) return;
  const int64_t duration = event.duration.value_or(-1);
  if (!event.time || (event.phase == 'X' && duration < 0)) {
    ++without_time_;
  } else if (event.phase == 'X') {
    std::vector<Call>& calls = lane_of(event, false).calls;
    calls.push_back(
        {*event.time, duration, types_.index_of(event.type), static_cast<uint32_t>(calls.size())});
    if (const double id = event.number("correlation", 0); id > 0)
      correlated_.emplace_back(id, *event.time);
  } else if (event.phase == 'C') {
    take_counter(event, *event.time);
  } else {
    take_edge(event, *event.time);
  }
}

Timeline Collector::finish() {
  link_launches();
  size_t unmatched = 0;
  for (auto& [key, lane] : lanes_) {
    const auto& [pid, tid, is_async] = key;
    unmatched += lane.pairing.finish(lane.calls);
    timeline_.lanes.push_back({process_names_.try_emplace(pid, pid).first->second,
                               thread_names_.try_emplace({pid, tid}, tid).first->second, is_async,
                               std::move(lane.calls)});
  }
  for (auto& [key, counter] : counters_) {
    std::tie(counter.category, counter.name) = key;
    timeline_.counters.push_back(std::move(counter));
  }
  for (size_t phase = 0; phase < phase_counts_.size(); ++phase) {
    if (phase_counts_[phase] > 0)
      timeline_.event_counts[kind_of_phase(static_cast<char>(phase))] += phase_counts_[phase];
  }
  if (unmatched > 0) {
    timeline_.warnings.push_back(
        fmt::format("dropped {} whose begin or end is missing.", counted(unmatched, "event")));
  }
  if (without_time_ > 0) {
    timeline_.warnings.push_back(fmt::format("dropped {} without a usable time or duration.",
                                             counted(without_time_, "event")));
  }
  return std::move(timeline_);
}

}  // namespace bench
