#include "harness/cases/judge_options.hpp"

#include <fmt/format.h>

#include "base/parsing.hpp"

namespace bench {

namespace {

constexpr std::array<Named<bool>, 2> kTrueOrFalse = {{{"true", true}, {"false", false}}};
// By Level.
constexpr std::array<const char*, 3> kThresholds = {"threshold", "op-threshold", "layer-threshold"};

using Text = const std::string&;

auto threshold_of(Level level) {
  return [level](JudgeOptions& options, std::string_view name, Text text) {
    options.policy.thresholds[static_cast<size_t>(level)] = parse_percent(name, text);
  };
}

std::vector<JudgeOption> make_judge_options() {
  std::vector<JudgeOption> rows = {
      {kThresholds[0], "PERCENT", "Fail if the total is this much slower (3).",
       threshold_of(Level::total)},
      {kThresholds[1], "PERCENT", "Fail if one kind of operator is this much slower (5).",
       threshold_of(Level::op)},
      {kThresholds[2], "PERCENT", "Fail if one layer is this much slower (10).",
       threshold_of(Level::layer)},
      {"strict", "", "Fail at 1% for the total, 2% for an operator and 3% for a layer.",
       [](JudgeOptions& options, std::string_view name, Text text) {
         options.policy.is_strict = find_named(kTrueOrFalse, text, name).value;
       }},
      {"budget", "SECONDS", "Measure each case for about this long at most (120).",
       [](JudgeOptions& options, std::string_view name, Text text) {
         options.budget = parse_seconds(name, text);
       }},
      {"requests", "N",
       "Let a process of each side serve so many, to meet a cost that is rare or grows.",
       [](JudgeOptions& options, std::string_view name, Text text) {
         options.requests = static_cast<size_t>(parse_integer(name, text, 1, 1'000'000));
       }},
      {"take-turns", "",
       "Never run the two sides at once, even if their rehearsals show nothing against it.",
       [](JudgeOptions& options, std::string_view name, Text text) {
         options.takes_turns = find_named(kTrueOrFalse, text, name).value;
       }},
      {"fail-on", "total|op|layer", "Let no finer rows than these fail the case (layer).",
       [](JudgeOptions& options, std::string_view /*name*/, Text text) {
         options.policy.fail_on = find_named(kLevels, text, "--fail-on").value;
       }},
      {"layer", "NAME", "Let this layer alone decide.",
       [](JudgeOptions& options, std::string_view /*name*/, Text text) {
         options.policy.only_layer = text;
       },
       false},
      {"on-different-outputs", "fail|warn", "Say whether outputs that differ fail the case.",
       [](JudgeOptions& options, std::string_view /*name*/, Text text) {
         options.policy.different_outputs_fail =
             find_named(kFailOrWarn, text, "--on-different-outputs").value;
       }},
      {"output-tolerance", "X",
       "Count outputs as the same up to this error, over their largest value.",
       [](JudgeOptions& options, std::string_view name, Text text) {
         options.policy.output_tolerance = parse_number(name, text, 0, 1e6);
       }}};
  for (const MetricLimit& limit : metric_limits()) {
    if (limit.flag.empty()) continue;
    rows.push_back({limit.flag, "PERCENT", limit.help,
                    [](JudgeOptions& options, std::string_view name, Text text) {
                      options.policy.metric_thresholds[name] = parse_percent(name, text);
                    }});
  }
  return rows;
}

}  // namespace

const std::vector<JudgeOption>& judge_options() {
  static const std::vector<JudgeOption> kOptions = make_judge_options();
  return kOptions;
}

Strings JudgeOptions::settings_for(const std::string& layer) const {
  Strings settings;
  const auto percent = [&](const char* name, std::optional<double> limit) {
    if (limit) settings[name] = fmt::format("{:g}", 100 * *limit);
  };
  percent(kThresholds[0], policy.thresholds[0]);
  percent(kThresholds[2], policy.limit_for(Level::layer, layer));
  if (policy.is_strict) settings["strict"] = "";
  if (requests > 0) settings["requests"] = std::to_string(requests);
  if (takes_turns) settings["take-turns"] = "";
  if (budget != JudgeOptions().budget) settings["budget"] = fmt::format("{:g}", budget);
  if (policy.different_outputs_fail)
    settings["on-different-outputs"] = name_of(kFailOrWarn, *policy.different_outputs_fail);
  if (policy.output_tolerance)
    settings["output-tolerance"] = fmt::format("{}", *policy.output_tolerance);
  if (!layer.empty()) return settings;
  percent(kThresholds[1], policy.thresholds[1]);
  for (const auto& [flag, limit] : policy.metric_thresholds)
    percent(std::string(flag).c_str(), limit);
  if (policy.fail_on != Level::layer) settings["fail-on"] = name_of(kLevels, policy.fail_on);
  return settings;
}

void JudgeOptions::apply(const Strings& settings) {
  for (const JudgeOption& option : judge_options()) {
    if (const auto given = settings.find(std::string(option.name)); given != settings.end())
      option.apply(*this, option.name, given->second);
  }
}

}  // namespace bench
