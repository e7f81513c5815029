#include "baselines/judge/functions.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/ranges.h>
#include <cmath>
#include <utility>

#include "baselines/judge/evidence.hpp"
#include "baselines/judge/grown_functions.hpp"
#include "baselines/judge/quantities.hpp"

namespace bench {
namespace {

RowEvents events_of(const Samples& side, const std::vector<size_t>& rows) {
  RowEvents sum;
  for (const size_t at : rows) {
    for (const auto count : {&RowEvents::page_faults, &RowEvents::context_switches,
                             &RowEvents::instructions, &RowEvents::cycles})
      sum.*count += side.info.rows[at].events.*count;
  }
  return sum;
}

void note_events(const RowEvents& base, const RowEvents& head, Change& change) {
  const auto note_count = [&](Cause::Kind kind, double before, double after, double least) {
    if (after > (2 * before) + least)
      change.causes.push_back(
          {kind, "", fmt::format("{:.0f}", before), fmt::format("{:.0f}", after)});
  };
  note_count(Cause::Kind::page_faults, base.page_faults, head.page_faults, 16);
  note_count(Cause::Kind::context_switches, base.context_switches, head.context_switches, 0.75);
  if (std::min({base.instructions, head.instructions, base.cycles, head.cycles}) <= 0) return;
  const double instructions = (head.instructions / base.instructions) - 1;
  const double cycles = (head.cycles / base.cycles) - 1;
  // Otherwise the time was not spent on this CPU, or the sampled round did not show it.
  if (cycles < (change.ratio - 1) / 2) return;
  change.causes.push_back(
      {instructions > cycles / 3 ? Cause::Kind::more_work : Cause::Kind::slower_work, "",
       fmt::format("{:+.0f}%", 100 * instructions), fmt::format("{:+.0f}%", 100 * cycles)});
}

// What a program finds out about a module only when it is asked to explain. The base's and the
// head's are the same if nothing changed.
Cause changed_operators(const Row& base, const Row& head) {
  constexpr size_t kMostNamed = 3;
  const auto only_in = [&](const Row& one, const Row& other) {
    std::vector<std::string> names;
    for (const std::string& name : one.operations) {
      if (names.size() < kMostNamed && std::ranges::count(other.operations, name) == 0)
        names.push_back(name);
    }
    return names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", "));
  };
  return {Cause::Kind::operators_inside, "", only_in(base, head), only_in(head, base)};
}

// A module need not fail to be the cause. One that lost a fused operator gives its time to those
// inside it, which then look new.
void note_changed_module(const Samples& base, const Samples& head, const Match& match,
                         const Change& layer, Change& total) {
  constexpr size_t kMostNamed = 2;
  if (!head.info.traits.is_opaque || match.base.size() != 1 || match.head.size() != 1) return;
  const Row& before = base.info.rows[match.base[0]];
  const Row& after = head.info.rows[match.head[0]];
  Cause cause = changed_operators(before, after);
  cause.name = layer.name;
  if (after.holds_layers && !before.holds_layers && cause.base != "none") {
    cause.kind = Cause::Kind::lost_fast_path;
  } else if (cause.base == cause.head || layer.fails() ||
             layer.added_ms() < std::abs(total.added_ms()) / 5) {
    return;
  }
  if (std::cmp_less(std::ranges::count(total.causes, cause.kind, &Cause::kind), kMostNamed))
    total.causes.push_back(cause);
}

void note_insides(const Row& base, const Row& head, Change& change) {
  if (const Cause cause = changed_operators(base, head); cause.base != cause.head)
    change.causes.insert(change.causes.begin(), cause);
  if (head.denormals.weights > base.denormals.weights)
    change.causes.insert(change.causes.begin(),
                         {Cause::Kind::denormal_weights, "", std::to_string(base.denormals.weights),
                          std::to_string(head.denormals.weights)});
}

void explain_row(const Samples& base, const Samples& head, const Match& match, Change& change) {
  if (head.info.traits.is_opaque && match.base.size() == 1 && match.head.size() == 1)
    note_insides(base.info.rows[match.base[0]], head.info.rows[match.head[0]], change);
  note_events(events_of(base, match.base), events_of(head, match.head), change);
  change.functions = functions_that_grew(base.info, head.info, match, change);
}

// Each side's samples are scaled to the layer's measured time. What has none ends at the layer.
void add_stacks(const Samples& base, const Samples& head, const Match& match, const Change& layer,
                double whole_ms, Diff& found) {
  constexpr double kLeastShare = 0.002;
  std::map<std::vector<std::string>, StackChange> stacks;
  // The head's lines are the ones to show.
  Strings labels;
  const auto add = [&](const Samples& side, const std::vector<size_t>& rows, double measured_ms,
                       double StackChange::* time) {
    double sampled_ms = 0;
    for (const size_t row : rows) {
      for (const auto& stack : side.info.rows[row].stacks) sampled_ms += stack.second;
    }
    const double scale = std::min(1.0, measured_ms / std::max(sampled_ms, kLeastTime));
    for (const size_t row : rows) {
      for (const auto& [frames, ms] : side.info.rows[row].stacks) {
        std::vector<std::string> key;
        for (const std::string& frame : frames)
          labels[key.emplace_back(without_line(frame))] = frame;
        stacks[key].*time += scale * ms;
      }
    }
    stacks[{}].*time += measured_ms - (scale * sampled_ms);
  };
  add(base, match.base, layer.base_ms, &StackChange::base_ms);
  add(head, match.head, layer.head_ms, &StackChange::head_ms);
  const size_t first = found.stacks.size();
  found.stacks.push_back({{layer.name}});
  for (const auto& [frames, stack] : stacks) {
    const bool is_shown =
        !frames.empty() && std::max(stack.base_ms, stack.head_ms) > kLeastShare * whole_ms;
    StackChange& own =
        is_shown ? found.stacks.emplace_back(StackChange{{layer.name}}) : found.stacks[first];
    for (size_t at = 0; is_shown && at < frames.size(); ++at)
      own.frames.push_back(labels[frames[at]]);
    own.base_ms += stack.base_ms;
    own.head_ms += stack.head_ms;
  }
}

Match all_rows(const Samples& base, const Samples& head) {
  Match all{std::vector<size_t>(base.info.rows.size()), std::vector<size_t>(head.info.rows.size())};
  for (std::vector<size_t>* rows : {&all.base, &all.head})
    std::iota(rows->begin(), rows->end(), size_t{0});
  return all;
}

// One sampled run of each side tells the modules' shares, and the benchmark's rounds their sum.
void note_modules(const Samples& base, const Samples& head, Change& benchmark) {
  constexpr size_t kMostNamed = 3;
  constexpr double kLeastShare = 0.2;
  const auto part = [](const Parts& parts, const Samples& side) {
    return typical_time(parts, Method::paired) / std::max(side.total.at(0).median, kLeastTime);
  };
  std::vector<Change> modules;
  for (const Quantity& each : quantities_of(base, head, Method::paired)) {
    const Change module{.name = each.name,
                        .base_ms = part(each.base, base) * benchmark.base_ms,
                        .head_ms = part(each.head, head) * benchmark.head_ms};
    if (each.level == Level::layer && module.added_ms() > kLeastShare * benchmark.added_ms())
      modules.push_back(module);
  }
  std::ranges::stable_sort(modules, std::greater(), &Change::added_ms);
  std::vector<std::string> names(std::min(modules.size(), kMostNamed));
  for (size_t at = 0; at < names.size(); ++at)
    names[at] = fmt::format("{} ({:+.3f} ms)", modules[at].name, modules[at].added_ms());
  if (!names.empty())
    benchmark.causes.insert(benchmark.causes.begin(), {Cause::Kind::worst_modules,
                                                       fmt::format("{}", fmt::join(names, ", "))});
}

}  // namespace

void note_inside(const Samples& base, const Samples& head, Change& benchmark, Diff& found) {
  explain_row(base, head, all_rows(base, head), benchmark);
  add_stacks(base, head, all_rows(base, head), benchmark, benchmark.head_ms, found);
  if (head.info.rows.size() > 1) note_modules(base, head, benchmark);
}

void note_functions(const Samples& base, const Samples& head, Diff& found) {
  // Each of very many layers has too few samples, and too little room in a picture.
  const size_t failed = failing(found.layers).size();
  const Level drawn =
      failed > 8 || (failed == 0 && found.layers.size() > 30) ? Level::op : Level::layer;
  for (const Quantity& quantity : quantities_of(base, head, Method::paired)) {
    std::vector<Change>& changes = quantity.level == Level::op ? found.ops : found.layers;
    const auto change = std::ranges::find(changes, quantity.name, &Change::name);
    if (quantity.level == Level::total || change == changes.end()) continue;
    if (change->fails()) explain_row(base, head, quantity.match, *change);
    if (quantity.level == Level::layer && found.total)
      note_changed_module(base, head, quantity.match, *change, *found.total);
    if (quantity.level == drawn)
      add_stacks(base, head, quantity.match, *change, found.total.value_or(*change).head_ms, found);
  }
  if (found.total && (found.total->fails() || !failing(found.ops).empty()) &&
      found.total->added_ms() > 0)
    explain_row(base, head, all_rows(base, head), *found.total);
}

void note_slow_requests(const Samples& base, const Samples& head, Change& change) {
  Change slowest{.base_ms = to_ms(base.total.at(0).median),
                 .head_ms = to_ms(head.total.at(0).median)};
  Change worst;
  for (const Quantity& quantity : quantities_of(base, head, Method::paired)) {
    const Change layer{.name = quantity.name,
                       .base_ms = to_ms(typical_time(quantity.base, Method::paired)),
                       .head_ms = to_ms(typical_time(quantity.head, Method::paired))};
    if (quantity.level == Level::layer && layer.added_ms() > worst.added_ms()) worst = layer;
  }
  // The sampled round may not have met the cost.
  if (slowest.added_ms() <= slowest.base_ms / 10) return;
  explain_row(base, head, all_rows(base, head), slowest);
  change.functions = std::move(slowest.functions);
  if (!worst.name.empty())
    change.causes.push_back(
        {Cause::Kind::slow_requests, worst.name, "", fmt::format("{:.3f}", worst.added_ms())});
}

}  // namespace bench
