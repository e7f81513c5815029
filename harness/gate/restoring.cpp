#include "harness/gate/restoring.hpp"

#include <algorithm>

#include "baselines/judge/causes.hpp"
#include "harness/gate/gate.hpp"
#include "harness/gate/todays_values.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "harness/sampling/rounds.hpp"
#include "harness/system/program.hpp"
#include "reports/explanations.hpp"

namespace bench {

std::vector<MissingBuild> missing_builds(const Store& store, const std::string& id) {
  std::vector<Baseline> needed = baselines_for(store, id, machine_environment());
  needed.resize(std::min<size_t>(needed.size(), 1));
  if (std::optional<Baseline> pinned = Store::load(store.pin_of(id)))
    needed.push_back(std::move(*pinned));
  std::vector<MissingBuild> missing;
  for (const Baseline& baseline : needed) {
    if (baseline.build.empty() || baseline.checkout || is_usable(store, baseline.build) ||
        std::ranges::count(missing, baseline.build, &MissingBuild::digest) > 0)
      continue;
    const Environment& environment = baseline.side.info.environment;
    missing.push_back({baseline.build, property_text(environment.facts, "commit"), environment,
                       property_text(baseline.side.info.config, "model_sha256")});
  }
  return missing;
}

std::vector<std::string> restore_build(const Store& store, const CaseSpec& spec,
                                       const MissingBuild& missing) {
  constexpr double kTimeout = 600;
  WorkerSpec worker = current_worker(spec);
  Strings settings =
      TodaysValues(worker, kTimeout).build({.settings = missing.environment.settings}).settings;
  for (const auto& setting : steering_settings(worker.variables))
    worker.variables.erase(setting.first);
  worker.variables.merge(settings);
  std::mt19937 random;
  const WorkerRound round =
      take_round({workers_of(worker, kTimeout)}, {.length = {.iterations = 1}}, random)[0];
  const CaseInfo& rebuilt = round.result.cases.at(0).info;
  if (property_text(rebuilt.config, "model_sha256") != missing.model_digest) {
    fail(
        "'{}' is not the model that the baseline was made with, so a build with it would hide a "
        "regression. Put that model back, or store a new baseline.",
        spec.text("model"));
  }

  // The machine may differ, and a program built in another folder has another id.
  CaseInfo before{.environment = missing.environment};
  CaseInfo after{.environment = rebuilt.environment};
  for (CaseInfo* info : {&before, &after}) {
    std::erase_if(info->environment.facts, [](const auto& fact) {
      return fact.first != "compiler" && fact.first != "build_flags";
    });
    info->environment.build_ids.erase("program");
  }
  std::vector<std::string> differences = cause_texts(describe_differences(before, after));
  const Store::Lock lock = store.lock();
  keep_substitute(store, lock, missing.digest, {keep_build(store, lock, round.build), differences});
  return differences;
}

}  // namespace bench
