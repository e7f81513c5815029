#include "harness/gate/gate.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "baselines/judge/causes.hpp"
#include "harness/gate/changed_values.hpp"
#include "harness/gate/reference.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "harness/sampling/one_workload.hpp"
#include "harness/system/interruption.hpp"
#include "harness/system/program.hpp"
#include "harness/system/worktree.hpp"
#include "reports/explanations.hpp"

namespace bench {
namespace {

// When its numbers and its build came into force.
const std::string& date_of(const Baseline& baseline) {
  const auto entry =
      std::find_if(baseline.log.rbegin(), baseline.log.rend() - 1, [](const LogEntry& each) {
        return each.action != LogAction::pin && each.action != LogAction::refine;
      });
  return entry->date;
}

// The updates that no rollback has undone.
std::vector<const LogEntry*> standing_updates(const Baseline& baseline) {
  std::vector<const LogEntry*> updates;
  for (const LogEntry& entry : baseline.log) {
    if (entry.action == LogAction::update) updates.push_back(&entry);
    if (entry.action == LogAction::rollback && !updates.empty()) updates.pop_back();
  }
  return updates;
}

// A waiver that a baseline was accepted under must not excuse the same slowdown again. Returns a
// note on each that it removes.
std::vector<std::string> remove_spent_waivers(Policy& policy,
                                              const std::vector<Baseline>& baselines) {
  std::vector<std::string> notes;
  for (const Baseline& baseline : baselines) {
    for (const LogEntry* update : standing_updates(baseline)) {
      std::erase_if(policy.waivers, [&](const Waiver& waiver) {
        if (std::ranges::count(update->waivers, waiver_key(waiver)) == 0) return false;
        notes.push_back(fmt::format("the waiver '{}' is spent: the baseline of {} includes it.",
                                    waiver.reason, update->date.substr(0, 10)));
        return true;
      });
    }
  }
  return notes;
}

Outcome compare_with_numbers(const std::vector<Baseline>& baselines, const WorkerSpec& head,
                             JudgeOptions options) {
  const Baseline& own = numbers_among(baselines, machine_environment());
  if (!own.unfit.empty()) options.known.gaps.push_back({Reason::Kind::unfit_numbers, own.unfit});
  Outcome result = sample_against(own.side, head, options);
  if (result.verdict == Verdict::regression && own.build != baselines[0].build) {
    result.warnings.push_back(fmt::format(
        "another kind of machine has a newer baseline, of {}, which may have accepted this.",
        date_of(baselines[0]).substr(0, 10)));
  }
  return result;
}

Outcome compare_with_baselines(const Store& store, const std::vector<Baseline>& baselines,
                               const WorkerSpec& head, std::optional<Method> method,
                               const JudgeOptions& options) {
  if (method == Method::stored) return compare_with_numbers(baselines, head, options);
  std::vector<UnusableBuild> unusable;
  // An older baseline may be slower than the newest, and so pass what that would fail. A build that
  // cannot run on this kind of machine never will, so that alone withholds no pass.
  const auto options_for = [&](const Baseline& served) {
    JudgeOptions own = options;
    if (served.build != baselines[0].build)
      (unusable[0].is_lost ? own.known.gaps : own.known.notes)
          .push_back({Reason::Kind::newest_build_unusable, unusable[0].message,
                      date_of(baselines[0]).substr(0, 10)});
    return own;
  };
  const Baseline& own = numbers_among(baselines, machine_environment());
  const bool has_own =
      machine_differences(own.side.info.environment, machine_environment()).empty();
  for (const Baseline& baseline : baselines) {
    auto attempt = compare_with_build(store, baseline, head, options_for(baseline));
    if (auto* result = std::get_if<Outcome>(&attempt)) {
      for (const char* key : {"date", "commit"})
        result->evidence.base.info.environment.facts[key] =
            property_text(baseline.side.info.environment.facts, key);

      return std::move(*result);
    }
    unusable.push_back(std::get<UnusableBuild>(attempt));
    // This machine's own numbers are newer than all that follow.
    if (has_own && &baseline == &own) break;
  }
  if (method == Method::paired)
    return {.id = options.id, .reason = {Reason::Kind::no_reference_build, unusable[0].message}};
  Outcome result = compare_with_numbers(baselines, head, options_for(own));
  result.warnings.push_back(
      "fell back to the stored numbers, for lack of a usable reference build: " +
      unusable[0].message);

  return result;
}

}  // namespace

void refuse_skips_with_baselines(const Store& store, std::vector<Job>& jobs) {
  for (Job& job : jobs) {
    if (job.refusal.kind == Reason::Kind::unsupported &&
        std::filesystem::exists(store.path_of(job.options.id, machine_environment())))
      job.refusal.kind = Reason::Kind::no_longer_runs;
  }
}

std::variant<Outcome, UnusableBuild> compare_with_build(const Store& store,
                                                        const Baseline& baseline,
                                                        const WorkerSpec& head,
                                                        const JudgeOptions& options) {
  Reference reference;
  try {
    reference = open_reference(store, baseline, head, options);
  } catch (const Interrupted&) {
    throw;
  } catch (const Error& error) {
    return UnusableBuild{true, error.what()};
  }
  try {
    WorkerSpec& base = reference.worker;
    JudgeOptions own = options;
    if (base.recorded && baseline.unfit.empty() &&
        machine_differences(baseline.side.info.environment, machine_environment()).empty())
      own.known.recorded_ns = best_time({&baseline.side.total});
    WorkerSpec today = head;
    today.trees = base.trees.swapped();
    std::vector<Outcome> parts = sample_paired(base, today, own);
    // A baseline is of the host's part, so the device's shows only where it is the graver.
    Outcome result = std::move(*std::ranges::max_element(parts, {}, &Outcome::verdict));
    if (std::exchange(result.id, own.id) != own.id)
      result.warnings.emplace_back("this verdict is that of the device's part of the trace.");
    if (const Reason doubt = hold_to_record(baseline, reference, options, result))
      return UnusableBuild{false, reason_text(doubt)};
    if (result.reason.kind == Reason::Kind::reference_slower)
      return UnusableBuild{false, reason_text(result.reason)};
    result.evidence.reference_build = baseline.build;
    if (reference.substitute)
      result.warnings.push_back("the reference build was rebuilt from its commit. " +
                                substitute_text(reference.substitute->differences));
    return result;
  } catch (const WorkerFailure& failure) {
    if (!failure.is_reference) throw;
    return UnusableBuild{false, failure.what()};
  }
}

std::vector<Baseline> baselines_for(const Store& store, const std::string& id,
                                    const Environment& machine) {
  std::vector<Baseline> baselines;
  const Path own = store.path_of(id, machine);
  if (auto baseline = Store::load(own)) baselines.push_back(std::move(*baseline));
  const bool has_own = !baselines.empty();
  for (const Path& file : store.files_of(id)) {
    try {
      if (auto other = file == own ? std::nullopt : Store::load(file))
        baselines.push_back(std::move(*other));
    } catch (const Error&) {
      if (!has_own) throw;
    }
  }
  std::ranges::stable_sort(baselines, std::greater(), date_of);
  return baselines;
}

const Baseline& numbers_among(const std::vector<Baseline>& baselines, const Environment& machine) {
  const auto own = std::ranges::find_if(baselines, [&](const Baseline& baseline) {
    const Environment& recorded = baseline.side.info.environment;
    return recorded.facts.contains("cpu") == machine.facts.contains("cpu") &&
           machine_differences(recorded, machine).empty();
  });
  return own == baselines.end() ? baselines.at(0) : *own;
}

Outcome without_baseline(const Store& store, const std::string& id) {
  std::vector<std::string> known;
  for (const Path& file : store.files()) known.push_back(file.parent_path().filename());
  return {.id = id,
          .reason = {Reason::Kind::no_baseline, store.root(), nearest(id, known).value_or("")},
          .evidence = {Method::stored}};
}

Outcome gate_case(const Store& store, const WorkerSpec& head, std::optional<Method> method,
                  const JudgeOptions& options) {
  const std::vector<Baseline> baselines = baselines_for(
      store, options.former_id.empty() ? options.id : options.former_id, machine_environment());
  if (baselines.empty() && !options.known.gaps.empty())
    return {.id = options.id, .reason = options.known.gaps[0], .evidence = {Method::stored}};
  if (baselines.empty()) return without_baseline(store, options.id);
  JudgeOptions current = options;
  const std::vector<std::string> notes = remove_spent_waivers(current.policy, baselines);
  // Setting up a baseline's commit may have installed it for today's code too.
  WorkerSpec guarded = head;
  if (const Path here = std::filesystem::current_path(); std::ranges::any_of(
          baselines, [](const Baseline& each) { return each.checkout.has_value(); }))
    guarded.trees = {here, checkouts_folder(here)};
  Outcome result = compare_with_baselines(store, baselines, guarded, method, current);
  result.warnings.insert(result.warnings.end(), notes.begin(), notes.end());
  return result;
}

}  // namespace bench
