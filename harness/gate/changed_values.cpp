#include "harness/gate/changed_values.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/placeholders.hpp"
#include "baselines/judge/causes.hpp"
#include "harness/sampling/one_workload.hpp"
#include "harness/system/program.hpp"
#include "reports/explanations.hpp"

namespace bench {
namespace {

std::set<std::string> changed_values(const Baseline& baseline, const Reference& reference,
                                     const CaseInfo& base) {
  std::set<std::string> names = reference.changed_values;
  for (const Cause& cause : describe_differences(baseline.side.info, base)) {
    if (cause.kind == Cause::Kind::setting &&
        (is_placeholder(cause.base) ||
         !baseline.side.info.environment.settings.contains(cause.name)))
      names.insert(cause.name);
  }
  return names;
}

// For another kind of machine, where it may load other libraries and the recorded times say
// nothing.
bool does_other_work(const CaseInfo& recorded, const CaseInfo& now) {
  const auto is_no_longer_read = [&](const auto& file) {
    return file.first.find(".so") == std::string::npos && !file.first.ends_with(" (package)") &&
           !now.environment.build_ids.contains(file.first);
  };
  return property_text(recorded.config, "weights_sha256") !=
             property_text(now.config, "weights_sha256") ||
         std::ranges::any_of(recorded.environment.build_ids, is_no_longer_read);
}

// The paired rounds' own times hold on a busy machine, where those by the wall clock do not.
bool looks_slower_than_recorded(const Outcome& alone, const Outcome& paired) {
  if (alone.verdict != Verdict::inconclusive || !alone.diff.total)
    return alone.verdict == Verdict::regression;
  const double allowed = 1 + alone.diff.total->limit;
  return alone.diff.total->ratio > allowed && best_time({&paired.evidence.base.total}) >
                                                  allowed * best_time({&alone.evidence.base.total});
}

}  // namespace

Reason hold_to_record(const Baseline& baseline, const Reference& reference, JudgeOptions options,
                      Outcome& paired) {
  using enum Reason::Kind;
  constexpr double kShareOfBudget = 0.25;
  const CaseInfo& base = paired.evidence.base.info;
  const std::string names =
      fmt::format("{}", fmt::join(changed_values(baseline, reference, base), ", "));
  if (names.empty()) return {};
  if (paired.reason.kind == reference_slower) return {values_slowed_reference, names};
  if (paired.verdict == Verdict::regression) {
    paired.not_checked.push_back({values_changed, names});
    return {};
  }
  if (!machine_differences(baseline.side.info.environment, machine_environment()).empty()) {
    if (does_other_work(baseline.side.info, base)) return {values_slowed_reference, names};
    paired.not_checked.push_back({values_on_other_machine, names});
    return {};
  }
  // The waivers and the other circumstances are those of the head.
  options.policy.waivers.clear();
  options.known = {};
  options.fewest_rounds = options.requests = 0;
  options.budget *= kShareOfBudget;
  const Outcome alone = sample_against(baseline.side, reference.worker, options);
  if (looks_slower_than_recorded(alone, paired)) return {values_slowed_reference, names};
  if (alone.verdict == Verdict::pass && baseline.unfit.empty()) {
    paired.warnings.push_back(reason_text({values_cost_nothing, names}));
  } else {
    paired.not_checked.push_back({values_too_noisy, names});
  }
  return {};
}

}  // namespace bench
