#include "harness/gate/waiver_advice.hpp"

#include <algorithm>
#include <cmath>

#include "baselines/formats/json.hpp"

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

double with_room(double ratio) { return std::ceil(ratio * 22) / 20; }

// A gate that has failed stops before such a row is clear, and the next one would not.
bool may_fail(const Change& row) {
  return row.fails() || (row.verdict == RowVerdict::unclear && row.ratio > 1 + row.limit);
}

void add_metrics(const Diff& found, Json& waiver) {
  for (const auto& [metric, change, decides] : found.metrics) {
    if (!decides || !may_fail(change)) continue;
    const std::string_view key = metric->limit->waiver_key;
    waiver[key] = std::max(waiver.value(key, 0.0),
                           with_room(std::clamp(change.high, change.ratio, 1.5 * change.ratio)));
  }
}

}  // namespace

std::string suggested_waiver(const Outcome& outcome) {
  constexpr size_t kMostLayers = 8;
  const Diff& found = outcome.diff;
  if (outcome.verdict != Verdict::regression || !found.total || found.outputs.fails) return {};
  Json waiver = {{"case", literal_pattern(outcome.id)}};
  std::vector<const Change*> layers = failing(found.layers);
  for (const Change* row : ranked(found.layers, {RowVerdict::unclear})) {
    if (may_fail(*row) && !layers.empty() && layers.size() < kMostLayers) layers.push_back(row);
  }
  const std::vector<const Change*> ops = failing(found.ops);
  double ratio = found.total->high;
  for (const Change* row : layers.empty() ? ops : layers)
    ratio = std::max(ratio, std::min(row->high, 1.5 * row->ratio));
  if (!layers.empty() && layers.size() <= kMostLayers) {
    for (const Change* layer : layers) waiver["layers"].push_back(literal_pattern(layer->name));
  } else if (!layers.empty() || !ops.empty() || found.total->fails()) {
    waiver["layers"].push_back("*");
  }
  if (waiver.contains("layers")) waiver["max-ratio"] = with_room(std::max(ratio, 1.0));
  add_metrics(found, waiver);
  if (waiver.size() == 1) return {};
  waiver["reason"] = "why it is worth it";
  return waiver.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace bench
