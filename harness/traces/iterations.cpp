#include "harness/traces/iterations.hpp"

#include <algorithm>
#include <ranges>
#include <set>
#include <tuple>

#include "base/error.hpp"
#include "baselines/model/metrics.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

// With `open_ended`, the gap after an iteration belongs to it too.
uint32_t iteration_at(const std::vector<Iteration>& iterations, int64_t time, bool open_ended) {
  const auto next = std::ranges::upper_bound(iterations, time, {}, &Iteration::start);
  if (next == iterations.begin()) return kNoIteration;
  const Iteration& last = next[-1];
  if (!open_ended && time > last.start + last.duration) return kNoIteration;
  return static_cast<uint32_t>(next - iterations.begin() - 1);
}

// From each iteration's first layer to the end of its last. One without layers keeps no time.
std::vector<Iteration> extents_of(const Activity& activity, size_t count) {
  std::vector<Iteration> iterations(count);
  std::vector<bool> begun(count);
  for (const TraceCall& call : activity.calls) {
    if (call.role != RowRole::layer || call.iteration == kNoIteration) continue;
    Iteration& iteration = iterations[call.iteration];
    if (!begun[call.iteration]) iteration.start = call.span.start;
    begun[call.iteration] = true;
    iteration.duration =
        std::max(iteration.duration, call.span.start + call.span.duration - iteration.start);
  }
  for (size_t at = 1; at < count; ++at) {
    if (!begun[at]) iterations[at].start = iterations[at - 1].start + iterations[at - 1].duration;
  }
  return iterations;
}

// A call belongs to its own thread's mark if there is one, and a device's to that of its launch.
void place_in_marks(Activity& activity, const std::vector<Mark>& marks, bool on_device) {
  struct Marks {
    std::vector<Iteration> ranges;
    std::vector<uint32_t> numbers;
  };
  std::map<std::string, Marks> by_lane = {{"", {}}};
  for (uint32_t number = 0; number < marks.size(); ++number) {
    const auto& [range, lane] = marks[number];
    for (const std::string& key : std::set<std::string>{"", lane}) {
      by_lane[key].ranges.push_back({range.start, range.duration});
      by_lane[key].numbers.push_back(number);
    }
  }
  std::vector<const Marks*> marks_of_lane;
  marks_of_lane.reserve(activity.lanes.size());
  for (const std::string& lane : activity.lanes)
    marks_of_lane.push_back(&by_lane[by_lane.contains(lane) ? lane : ""]);
  for (TraceCall& call : activity.calls) {
    const auto launch = activity.launches.find(call.span.start);
    const bool is_linked = launch != activity.launches.end();
    const Marks& own = *marks_of_lane[call.span.lane];
    // A device works on after the host has left the step.
    const uint32_t place = iteration_at(own.ranges, is_linked ? launch->second : call.span.start,
                                        on_device && !is_linked);
    call.iteration = place == kNoIteration ? place : own.numbers[place];
  }
}

// By mark: its number among those that hold a whole iteration, or kNoIteration. One without layers
// holds none, nor does a last one that stops short of all the others.
std::vector<uint32_t> number_whole_marks(const Activity& activity, size_t count) {
  std::vector<std::vector<uint32_t>> layers(count);
  for (const TraceCall& call : activity.calls) {
    // A loop may simply have made fewer trips.
    if (call.role == RowRole::layer && call.iteration != kNoIteration && !call.is_wrapped)
      layers[call.iteration].push_back(call.span.row);
  }
  std::vector<uint32_t>& last = layers.back();
  const auto goes_further = [&](const std::vector<uint32_t>& other) {
    return other.empty() || (other.size() > last.size() &&
                             std::ranges::equal(last, std::span(other).first(last.size())));
  };
  // The first may have set-up before its layers.
  const auto others = std::span(layers).first(count - 1).subspan(count > 2 ? 1 : 0);
  if (!others.empty() && !others.back().empty() && std::ranges::all_of(others, goes_further))
    last.clear();
  std::vector<uint32_t> numbers;
  numbers.reserve(count);
  uint32_t next = 0;
  for (const auto& each : layers) numbers.push_back(each.empty() ? kNoIteration : next++);
  return numbers;
}

// Empty if no mark holds a layer.
std::vector<Iteration> by_marks(Activity& activity, const std::vector<Mark>& marks, bool on_device,
                                std::vector<std::string>& warnings) {
  place_in_marks(activity, marks, on_device);
  const std::vector<uint32_t> numbers = number_whole_marks(activity, marks.size());
  std::vector<Iteration> iterations;
  for (size_t at = 0; at < marks.size(); ++at) {
    if (numbers[at] != kNoIteration)
      iterations.push_back({marks[at].call.start, marks[at].call.duration});
  }
  if (iterations.size() < marks.size()) {
    warnings.push_back(fmt::format("dropped {} with no operator calls, or cut short.",
                                   counted(marks.size() - iterations.size(), "marked iteration")));
  }
  if (iterations.empty()) return {};
  size_t outside = 0;
  for (TraceCall& call : activity.calls) {
    if (call.iteration != kNoIteration) call.iteration = numbers[call.iteration];
    if (call.iteration == kNoIteration && call.role == RowRole::layer) ++outside;
  }
  if (outside > 0) {
    warnings.push_back(
        fmt::format("{} outside the marked iterations, as when a recording is cut short, count by "
                    "operator only.",
                    counted(outside, "call")));
  }
  return on_device ? extents_of(activity, iterations.size()) : iterations;
}

std::vector<uint32_t> keys_of_layers(const Activity& activity) {
  std::map<std::tuple<std::string_view, std::string_view, std::string_view>, uint32_t> known;
  std::vector<uint32_t> key_of_callee;
  for (const auto& [type, classification] : activity.callees) {
    const std::string_view shapes =
        classification.layer.empty() ? type->inputs : std::string_view();
    key_of_callee.push_back(
        known.try_emplace({classification.op, classification.layer, shapes}, known.size())
            .first->second);
  }
  std::vector<uint32_t> keys;
  for (const TraceCall& call : activity.calls) {
    if (call.role == RowRole::layer) keys.push_back(key_of_callee[call.span.row]);
  }
  return keys;
}

std::vector<Iteration> divide_calls(Activity& activity, const std::vector<Mark>& marks,
                                    bool on_device, size_t given, CaseInfo& info) {
  std::vector<std::string>& warnings = info.warnings;
  if (!marks.empty()) {
    std::vector<Iteration> marked = by_marks(activity, marks, on_device, warnings);
    if (!marked.empty() && given != 0 && given != marked.size()) {
      warnings.push_back(fmt::format("the trace marks {}, so --iterations {} is not used.",
                                     counted(marked.size(), "iteration"), given));
    }
    if (!marked.empty()) return marked;
  }
  const std::vector<uint32_t> keys = keys_of_layers(activity);
  Division division = find_iterations(keys);
  if (given > std::max<size_t>(keys.size(), 1)) {
    fail("--iterations {} is more than the trace's {}.", given, counted(keys.size(), "call"));
  }
  if (given == division.iterations) {
    division.ambiguity.clear();
  } else if (given != 0) {
    division = divide_into(keys, given);
  }
  info.period_is_unsure = !division.ambiguity.empty();
  if (info.period_is_unsure) warnings.push_back(division.ambiguity);
  size_t next = 0;
  for (TraceCall& call : activity.calls) {
    if (call.role == RowRole::layer) call.iteration = division.iteration_of[next++];
  }
  std::vector<Iteration> iterations = extents_of(activity, division.iterations);
  // By lane: that of the last layer, which holds the nested calls that follow it.
  std::vector<uint32_t> current(activity.lanes.size(), kNoIteration);
  for (TraceCall& call : activity.calls) {
    if (call.role == RowRole::layer) {
      current[call.span.lane] = call.iteration;
    } else {
      call.iteration = call.role == RowRole::nested
                           ? current[call.span.lane]
                           : iteration_at(iterations, call.span.start, false);
    }
  }
  return iterations;
}

}  // namespace

std::vector<Iteration> assign_iterations(Activity& activity, const std::vector<Mark>& marks,
                                         bool on_device, size_t given, CaseInfo& info) {
  // The creation of primitives may or may not recur, so the period is found without it.
  std::vector<TraceCall*> creations;
  int64_t setup = 0;
  for (TraceCall& call : activity.calls) {
    if (!activity.callees[call.span.row].classification.is_setup) continue;
    if (call.role == RowRole::annotation) setup += call.span.duration;
    if (call.role != RowRole::layer) continue;
    call.role = RowRole::housekeeping;
    creations.push_back(&call);
  }
  std::vector<Iteration> iterations = divide_calls(activity, marks, on_device, given, info);

  // Each belongs with the call that follows it. Those of the first iteration are set-up, unless
  // later ones have them too.
  bool recurs = false;
  for (TraceCall* creation : std::views::reverse(creations)) {
    creation->iteration = creation == &activity.calls.back() ? kNoIteration : creation[1].iteration;
    recurs = recurs || (creation->iteration != kNoIteration && creation->iteration > 0);
  }
  for (TraceCall* creation : creations) {
    if (creation->iteration == 0 || creation->iteration == kNoIteration)
      setup += creation->span.duration;
    if (!recurs) creation->iteration = kNoIteration;
    if (creation->iteration != kNoIteration) creation->role = RowRole::layer;
  }
  if (recurs) iterations = extents_of(activity, iterations.size());
  if (setup > 0) info.metrics[kSetupMetric] = setup;
  return iterations;
}

}  // namespace bench
