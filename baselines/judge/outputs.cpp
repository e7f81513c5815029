#include "baselines/judge/outputs.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "baselines/model/outputs.hpp"

namespace bench {
namespace {

double output_tolerance(const CaseInfo& base, const CaseInfo& head) {
  // Releases approximate functions differently, which shows in the tail of a sigmoid.
  const bool is_upgrade =
      (base.traits.outputs_follow_version || head.traits.outputs_follow_version) &&
      base.environment.libraries != head.environment.libraries;
  double widest = kOutputTolerances[0].value * (is_upgrade ? 10 : 1);
  for (const auto& [type, tolerance] : kOutputTolerances) {
    for (const CaseInfo* side : {&base, &head}) {
      if (property_text(side->config, "dtype") == type) widest = std::max(widest, tolerance);
    }
  }
  return widest;
}

// The names that the model gave its layers, whatever was fused.
std::set<std::string> model_layers(const CaseInfo& info) {
  std::set<std::string> names;
  for (const Row& row : info.rows) {
    if (row.role != RowRole::layer || row.kind != RowKind::compute) continue;
    names.insert(row.members.begin(), row.members.end());
    if (row.members.empty()) names.insert(row.name);
  }
  return names;
}

bool agree_in(const CaseInfo& base, const CaseInfo& head, std::initializer_list<const char*> keys) {
  return std::ranges::all_of(keys, [&](const char* key) {
    return property_text(base.config, key) == property_text(head.config, key);
  });
}

// What tells the versions of a program's own code and data apart, as against those of its libraries
// and its interpreter.
Strings own_files(const CaseInfo& info) {
  Strings files = info.environment.build_ids;
  if (info.environment.libraries.contains("Python")) files.erase("program");
  std::erase_if(files, [&](const auto& file) {
    return !info.traits.is_opaque || file.first.find(".so") != std::string::npos ||
           file.first.ends_with(" (package)");
  });
  return files;
}

// Whether the user asked both sides for the same thing.
bool have_one_task(const CaseInfo& base, const CaseInfo& head) {
  if (!agree_in(base, head, {"net", "batch", "train"})) return false;
  // A result holds these only where they were given.
  for (const auto& [key, usual] :
       {std::pair("sequence", "128"), std::pair("density", "0.01"), std::pair("shape", "")}) {
    const auto value = [key = key, usual = usual](const CaseInfo& info) {
      return info.config.contains(key) ? property_text(info.config, key) : usual;
    };
    if (value(base) != value(head)) return false;
  }
  return true;
}

bool should_agree(const CaseInfo& base, const CaseInfo& head) {
  if (!agree_in(base, head, {"model_sha256", "weights_sha256"}) ||
      own_files(base) != own_files(head))
    return false;
  // A network that is written in code has no file to tell that it was edited.
  const bool same_layers =
      property_text(base.config, "fuse") != property_text(head.config, "fuse") ||
      model_layers(base) == model_layers(head);
  return !base.config.contains("net") || (base.parameters == head.parameters && same_layers);
}

// Without probes, the timed inputs must do.
std::vector<Probe> probes_of(const CaseInfo& info) {
  if (!info.probes.empty()) return info.probes;
  return {{property_text(info.config, "inputs_sha256") + " " + property_text(info.config, "batch"),
           info.outputs}};
}

// A quantised file rounds as int8 does, whatever type its runtime computes in.
CaseInfo with_real_type(const CaseInfo& info) {
  CaseInfo typed{.config = info.config, .environment = info.environment, .traits = info.traits};
  for (const Row& row : info.rows) {
    for (const std::string& operation : row.operations) {
      if (operation.ends_with("uantizeLinear") || operation.ends_with("Integer") ||
          operation.starts_with("QLinear"))
        typed.config["dtype"] = std::string("int8");
    }
  }
  return typed;
}

}  // namespace

void compare_probes(const CaseInfo& first, const CaseInfo& own, const Policy& policy,
                    RankedCase& ranked) {
  OutputsCheck& check =
      ranked.outputs = {.tolerance = policy.output_tolerance.value_or(
                            output_tolerance(with_real_type(first), with_real_type(own)))};
  const std::array probes = {probes_of(first), probes_of(own)};
  for (size_t probe = 0; probe < std::min(probes[0].size(), probes[1].size()); ++probe) {
    const std::vector<OutputSample>& expected = probes[0][probe].outputs;
    const std::vector<OutputSample>& actual = probes[1][probe].outputs;
    if (probes[0][probe].inputs_digest != probes[1][probe].inputs_digest || expected.empty())
      continue;
    if (!std::ranges::equal(expected, actual, {}, &OutputSample::shape, &OutputSample::shape)) {
      // With another batch, an output that does not begin with it has another shape.
      if (property_text(first.config, "batch") == property_text(own.config, "batch"))
        check = {OutputsVerdict::different, 0, check.tolerance, true};
      return;
    }
    for (size_t at = 0; at < actual.size(); ++at) {
      if (actual[at].not_finite > 0 && expected[at].not_finite == 0) {
        check = {OutputsVerdict::not_finite, 0, check.tolerance, true};
        return;
      }
      check.difference = std::max(check.difference, output_difference(expected[at], actual[at]));
      if (!expected[at].top_class) continue;
      ++ranked.classified;
      ranked.classified_alike += expected[at].top_class == actual[at].top_class ? 1 : 0;
    }
    check.fails = check.difference > check.tolerance;
    check.verdict = check.fails ? OutputsVerdict::different : OutputsVerdict::same;
  }
}

OutputsCheck compare_outputs(const CaseInfo& base, const CaseInfo& head, const Policy& policy,
                             bool data_changed) {
  if (base.outputs.empty()) return {};
  OutputsCheck check{.tolerance = policy.output_tolerance.value_or(output_tolerance(base, head))};
  bool shapes_differ = base.outputs.size() != head.outputs.size();
  for (size_t at = 0; at < head.outputs.size(); ++at) {
    const OutputSample* twin = at < base.outputs.size() ? &base.outputs[at] : nullptr;
    if (head.outputs[at].not_finite > 0 && (twin == nullptr || twin->not_finite == 0))
      return {.verdict = OutputsVerdict::not_finite, .fails = true};
    if (twin == nullptr || twin->shape != head.outputs[at].shape) {
      shapes_differ = true;
    } else {
      check.difference = std::max(check.difference, output_difference(*twin, head.outputs[at]));
    }
  }
  // Other inputs give other outputs, and so does chance.
  if (!agree_in(base, head, {"inputs_sha256"}) ||
      ((base.outputs_vary || head.outputs_vary) && !head.outputs.empty()))
    return {};
  const bool is_one_task = have_one_task(base, head);
  if (shapes_differ) {
    if (!is_one_task && policy.different_outputs_fail != true) return {};
    return {.verdict = OutputsVerdict::different,
            .tolerance = check.tolerance,
            .fails = policy.different_outputs_fail.value_or(true),
            .change = head.outputs.empty() ? OutputsChange::vanished : OutputsChange::shape};
  }
  check.verdict =
      check.difference > check.tolerance ? OutputsVerdict::different : OutputsVerdict::same;
  if (check.verdict == OutputsVerdict::same) return check;
  check.fails = policy.different_outputs_fail.value_or(is_one_task && !data_changed &&
                                                       should_agree(base, head));
  if (base.outputs[0].shape == kTextOutput) check.change = OutputsChange::text;
  return check;
}

bool stops_repeating(const Samples& base, const Samples& head) {
  const auto only_head = [&](size_t Samples::* rounds) {
    return base.*rounds == 0 && head.*rounds > 0 && head.*rounds + 1 >= head.round_count();
  };
  return !base.info.outputs.empty() && (only_head(&Samples::rounds_with_other_outputs) ||
                                        only_head(&Samples::rounds_with_drifting_outputs));
}

}  // namespace bench
