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

// A gate that has failed stops early. The next one may find a row that is halfway to its limit over
// it.
bool may_fail(const Change& row) {
  const bool is_open = row.verdict == RowVerdict::unclear || row.verdict == RowVerdict::same;
  return row.fails() || (is_open && row.ratio > 1 + (row.limit / 2));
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
    if (!may_fail(layer)) continue;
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

// The ratio that the layers without a waiver need, if a sum would fail by them alone; else 0.
double ratio_for_the_rest(const Diff& found, const Change& total) {
  double ratio = 0;
  const auto consider = [&](const Change& sum, bool is_total) {
    double base_ms = sum.base_ms;
    double head_ms = sum.head_ms;
    for (const Change& layer : found.layers) {
      if (!may_fail(layer) || (!is_total && sum.name.find(layer.op) == std::string::npos)) continue;
      base_ms -= layer.base_ms;
      head_ms -= layer.head_ms;
    }
    // What is left of a difference of large numbers is noise.
    if (may_fail(sum) && base_ms > sum.base_ms / 10 && head_ms > base_ms * (1 + (sum.limit / 2)))
      ratio = std::max(ratio, rounded_up(1.05 * head_ms / base_ms));
  };
  consider(total, true);
  for (const Change& op : found.ops) consider(op, false);
  return ratio;
}

std::vector<Json> layer_waivers(const Diff& found, const Change& total) {
  constexpr size_t kMostNamed = 12;
  constexpr double kMostOfTheTime = 0.75;
  std::vector<Json> waivers;
  double rest = ratio_for_the_rest(found, total);
  for (const auto& [ratio, layers] : layers_by_ratio(found)) {
    std::vector<std::string> names;
    double time = 0;
    for (const Change* layer : layers) {
      names.push_back(literal_pattern(layer->name));
      time += layer->base_ms;
    }
    if (names.size() > kMostNamed && time > kMostOfTheTime * total.base_ms) {
      rest = std::max(rest, ratio);
    } else {
      waivers.push_back({{"layers", names}, {"max-ratio", ratio}});
    }
  }
  if (rest > 0) waivers.push_back({{"layers", Json::array({"*"})}, {"max-ratio", rest}});
  for (Json& waiver : waivers)
    waiver["max-total-ratio"] =
        rounded_up(1.05 * std::max(1.0, std::clamp(total.high, total.ratio, 1.1 * total.ratio)));
  return waivers;
}

}  // namespace

std::string suggested_waiver(const Outcome& outcome) {
  constexpr std::chrono::days kLife(30);
  const Diff& found = outcome.diff;
  if (outcome.verdict != Verdict::regression || !found.total || found.outputs.fails) return {};
  std::vector<Json> waivers = layer_waivers(found, *found.total);
  for (const auto& [metric, change, decides] : found.metrics) {
    if (!decides || !may_fail(change)) continue;
    if (waivers.empty()) waivers.push_back(Json::object());
    const std::string_view key = metric->limit->waiver_key;
    waivers[0][key] = std::max(waivers[0].value(key, 0.0), needed_ratio(change));
  }
  std::string text;
  for (const Json& limits : waivers) {
    Json waiver = {{"case", literal_pattern(outcome.id)}};
    waiver.update(limits);
    waiver.update({{"expires", utc_now(kLife).substr(0, 10)}, {"reason", ""}});
    text +=
        (text.empty() ? "" : ", ") + waiver.dump(-1, ' ', false, Json::error_handler_t::replace);
  }
  return text;
}

}  // namespace bench
