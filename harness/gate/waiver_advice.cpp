#include "harness/gate/waiver_advice.hpp"

#include <algorithm>
#include <cmath>

#include "baselines/formats/json.hpp"
#include "harness/system/provenance.hpp"

namespace bench {
namespace {

// The pattern that matches only this name.
std::string literal_pattern(const std::string& name) {
  std::string pattern;
  for (const char letter : name)
    pattern +=
        std::string(letter == '*' || letter == '?' || letter == '[' || letter == '\\' ? "\\" : "") +
        letter;
  return pattern;
}

double rounded_up(double ratio) { return std::min(std::ceil((100 * ratio) - 1e-6) / 100, 1000.0); }

// The next gate must be able to prove that the row is under it.
double needed_ratio(const Change& row) {
  constexpr double kRoom = 1.1;
  return rounded_up(kRoom * std::max(1.0, std::clamp(row.high, row.ratio, 1.2 * row.ratio)));
}

// A gate that has failed stops early, and the next one would not pass a row that looks too slow.
bool may_fail(const Change& row) {
  return row.fails() || (row.verdict == RowVerdict::unclear && row.ratio > 1 + row.limit);
}

// Among many rows, noise puts some over their limits.
bool layer_may_fail(const Change& layer) {
  return layer.fails() || (may_fail(layer) && layer.low > 1);
}

double total_cap(const Change& total) {
  // A large ratio is known less well.
  const double most = std::max(1.1 * total.ratio, total.ratio + (0.3 * (total.ratio - 1)));
  return rounded_up(1.05 * std::max(1.0, std::clamp(total.high, total.ratio, most)));
}

struct WaivedLayers {
  double ratio = 1;
  std::vector<const Change*> layers{};
};

// Layers that slowed alike share a waiver. A new layer has no ratio, and gets that of its operator.
std::vector<WaivedLayers> layers_by_ratio(const Diff& found) {
  constexpr double kAlike = 1.2;
  std::multimap<double, const Change*> needs;
  for (const Change& layer : found.layers) {
    if (!layer_may_fail(layer)) continue;
    double ratio = needed_ratio(layer.ratio > 0 ? layer : found.total.value_or(layer));
    for (const Change& op : found.ops) {
      if (layer.ratio == 0 && op.name.find(layer.op) != std::string::npos)
        ratio = std::max(ratio, needed_ratio(op));
    }
    needs.emplace(ratio, &layer);
  }
  std::vector<WaivedLayers> groups;
  double least = 0;
  for (const auto& [ratio, layer] : needs) {
    if (ratio > kAlike * least) {
      least = ratio;
      groups.emplace_back();
    }
    groups.back().ratio = ratio;
    groups.back().layers.push_back(layer);
  }
  return groups;
}

// Whether a sum would still fail without the layers that do.
bool is_widespread(const Diff& found, const Change& total) {
  const auto fails_by_the_rest = [&](const Change& sum, bool is_total) {
    double base_ms = sum.base_ms;
    double head_ms = sum.head_ms;
    for (const Change& layer : found.layers) {
      if (!layer_may_fail(layer) || (!is_total && sum.name.find(layer.op) == std::string::npos))
        continue;
      base_ms -= layer.base_ms;
      head_ms -= layer.head_ms;
    }
    // What is left of a difference of large numbers is noise.
    return (is_total ? may_fail(sum) : layer_may_fail(sum)) && base_ms > sum.base_ms / 10 &&
           head_ms > base_ms * (1 + (sum.limit / 2));
  };
  return fails_by_the_rest(total, true) || std::ranges::any_of(found.ops, [&](const Change& op) {
           return fails_by_the_rest(op, false);
         });
}

std::vector<Json> time_waivers(const Outcome& outcome, const Change& total) {
  constexpr int kMostNamed = 12;
  const Diff& found = outcome.diff;
  const bool are_benchmarks = outcome.evidence.head.info.traits.has_independent_rows;
  const auto count = std::ranges::count_if(found.layers, layer_may_fail);
  if (!are_benchmarks && (is_widespread(found, total) || count > kMostNamed ||
                          (may_fail(total) && (count == 0 || found.layers.size() == 1))))
    return {Json{{"max-total-ratio", total_cap(total)}}};
  std::vector<Json> waivers;
  for (const auto& [ratio, layers] : layers_by_ratio(found)) {
    std::vector<std::string> names;
    names.reserve(layers.size());
    for (const Change* layer : layers) names.push_back(literal_pattern(layer->name));
    waivers.push_back({{"layers", names}, {"max-ratio", ratio}});
    if (!are_benchmarks) waivers.back()["max-total-ratio"] = total_cap(total);
  }
  return waivers;
}

std::vector<Json> needed_waivers(const Outcome& outcome) {
  const Diff& found = outcome.diff;
  const auto accepting = [](Accepted what) { return Json::array({name_of(kAccepted, what)}); };
  if (outcome.verdict == Verdict::inconclusive && outcome.doubt != Doubt::slowdown)
    return {Json{{"accept", accepting(Accepted::no_verdict)}}};
  std::vector<Json> waivers = time_waivers(outcome, found.total.value_or(Change()));
  const auto first = [&]() -> Json& {
    return waivers.empty() ? waivers.emplace_back(Json::object()) : waivers[0];
  };
  for (const auto& [metric, change, decides] : found.metrics) {
    if (!decides || !(metric->has_totals_limit() ? may_fail(change) : layer_may_fail(change)))
      continue;
    const std::string_view key = metric->limit->waiver_key;
    const double ratio = std::max(first().value(key, 0.0), needed_ratio(change));
    first()[key] = ratio;
  }
  if (found.outputs.fails)
    first()["accept"] =
        accepting(found.outputs.verdict == OutputsVerdict::not_finite ? Accepted::not_finite
                                                                      : Accepted::outputs);
  return waivers;
}

}  // namespace

std::string suggested_waiver(const Outcome& outcome) {
  constexpr std::chrono::days kLife(30);
  if (outcome.verdict != Verdict::regression && outcome.verdict != Verdict::inconclusive) return {};
  std::string text;
  for (const Json& limits : needed_waivers(outcome)) {
    Json waiver = {{"case", literal_pattern(outcome.id)}};
    waiver.update(limits);
    waiver.update({{"expires", utc_now(kLife).substr(0, 10)}, {"reason", ""}});
    text +=
        (text.empty() ? "" : ", ") + waiver.dump(-1, ' ', false, Json::error_handler_t::replace);
  }
  return text;
}

}  // namespace bench
