#include "harness/cases/judge_options.hpp"

#include <fmt/format.h>

#include "base/parsing.hpp"

namespace bench {

namespace {

constexpr std::array<Named<bool>, 2> kTrueOrFalse = {{{"true", true}, {"false", false}}};
// By Level.
constexpr std::array<const char*, 3> kThresholds = {"threshold", "op-threshold", "layer-threshold"};

}  // namespace

Strings JudgeOptions::settings_for(const std::string& layer) const {
  Strings settings;
  const auto percent = [&](const char* name, std::optional<double> limit) {
    if (limit) settings[name] = fmt::format("{:g}", 100 * *limit);
  };
  percent(kThresholds[0], policy.thresholds[0]);
  percent(kThresholds[2], policy.limit_for(Level::layer, layer));
  if (policy.is_strict) settings["strict"] = "";
  if (budget != JudgeOptions().budget) settings["budget"] = fmt::format("{:g}", budget);
  if (!policy.different_outputs_fail) settings["on-different-outputs"] = "warn";
  if (!layer.empty()) return settings;
  percent(kThresholds[1], policy.thresholds[1]);
  for (const auto& [flag, limit] : policy.metric_thresholds)
    percent(std::string(flag).c_str(), limit);
  if (policy.fail_on != Level::layer) settings["fail-on"] = name_of(kLevels, policy.fail_on);
  return settings;
}

void JudgeOptions::apply(const Strings& settings) {
  for (const auto& [name, text] : settings) {
    for (size_t level = 0; level < kThresholds.size(); ++level) {
      if (name == kThresholds[level]) policy.thresholds[level] = parse_percent(name, text);
    }
    if (name == "fail-on") policy.fail_on = find_named(kLevels, text, "--fail-on").value;
    if (name == "strict") policy.is_strict = find_named(kTrueOrFalse, text, "strict").value;
    if (name == "layer") policy.only_layer = text;
    if (name == "budget") budget = parse_seconds(name, text);
    for (const MetricLimit& limit : metric_limits()) {
      if (name == limit.flag) policy.metric_thresholds[limit.flag] = parse_percent(name, text);
    }
    if (name == "on-different-outputs")
      policy.different_outputs_fail = find_named(kFailOrWarn, text, "--on-different-outputs").value;
  }
}

}  // namespace bench
