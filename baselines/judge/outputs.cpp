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

bool should_agree(const CaseInfo& base, const CaseInfo& head) {
  for (const char* key : {"net", "model_sha256", "batch", "train", "weights_sha256"}) {
    if (property_text(base.config, key) != property_text(head.config, key)) return false;
  }
  // A result holds these only where they were given.
  for (const auto& [key, usual] :
       {std::pair("sequence", "128"), std::pair("density", "0.01"), std::pair("shape", "")}) {
    const auto value = [key = key, usual = usual](const CaseInfo& info) {
      return info.config.contains(key) ? property_text(info.config, key) : usual;
    };
    if (value(base) != value(head)) return false;
  }
  // A network that is written in code has no file to tell that it was edited.
  const bool same_layers =
      property_text(base.config, "fuse") != property_text(head.config, "fuse") ||
      model_layers(base) == model_layers(head);
  return !base.config.contains("net") || (base.parameters == head.parameters && same_layers);
}

}  // namespace

OutputsCheck compare_outputs(const CaseInfo& base, const CaseInfo& head, const Policy& policy) {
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
  if (property_text(base.config, "inputs_sha256") != property_text(head.config, "inputs_sha256") ||
      base.outputs_vary || head.outputs_vary)
    return {};
  // Of a program, other shapes are the one sign that it was meant to compute something else.
  const bool comparable = policy.different_outputs_fail == true ||
                          (should_agree(base, head) && !(shapes_differ && head.traits.is_opaque));
  if (check.difference > check.tolerance || (shapes_differ && comparable)) {
    check.verdict = OutputsVerdict::different;
    check.fails = policy.different_outputs_fail.value_or(comparable);
    if (check.difference <= check.tolerance) check.difference = 0;
  } else if (!shapes_differ) {
    check.verdict = OutputsVerdict::same;
  }
  return check;
}

}  // namespace bench
