#include "harness/gate/jobs.hpp"

#include <fmt/ranges.h>
#include <cmath>
#include <set>

#include "base/mask.hpp"
#include "harness/runtimes/engine/preparation.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "harness/system/command_variables.hpp"
#include "harness/system/interruption.hpp"
#include "harness/system/provenance.hpp"
#include "reports/explanations.hpp"

namespace bench {
namespace {

// --strict beats each of a suite's wider limits. A suite that is strict itself may have some on
// purpose, so there it beats only the usual ones, which `bench init` writes.
void drop_limits_that_strict_beats(Policy& suite, const Strings& flags) {
  JudgeOptions asked;
  asked.apply(flags);
  for (size_t level = 0; level < kLevels.size(); ++level) {
    std::optional<double>& limit = suite.thresholds[level];
    if (!limit) continue;
    if (asked.policy.is_strict ? *limit > kStrictLimits[level]
                               : suite.is_strict && std::abs(*limit - kPairedLimits[level]) < 1e-9)
      limit.reset();
  }
}

// Its commands are shown even if they never run. Its names must be shown as they are, though a
// variable may hold one: a row that was masked for that would match no pattern.
void prepare_mask(const Job& job) {
  for (const char* command : {"cmd", "build"}) {
    if (job.spec.has(command)) add_to_mask(job.spec.text(command), job.spec.text("dir"));
  }
  const JudgeOptions& options = job.options;
  const ProcessMask mask;
  mask->allow(options.id);
  mask->allow(options.policy.only_layer);
  for (const PatternLimit& limit : options.policy.pattern_limits) mask->allow(limit.pattern);
  for (const Waiver& waiver : options.policy.waivers) {
    for (const std::string& pattern : waiver.layers) mask->allow(pattern);
  }
}

Job job_of(const JobRequest& request, const SuiteEntry& entry, const CaseSpec& spec,
           const std::string& id) {
  Job job{
      spec,
      {.id = id, .policy = {.pattern_limits = entry.pattern_limits}, .progress = request.progress}};
  try {
    job.options.apply(entry.judge_options);
  } catch (const Error& error) {
    fail("{}: {}", entry.place, error.what());
  }
  drop_limits_that_strict_beats(job.options.policy, request.judge_settings);
  job.options.apply(request.judge_settings);
  std::erase_if(job.options.policy.pattern_limits, [&](const PatternLimit& limit) {
    return request.judge_settings.contains(name_of(kLevels, limit.level) + "-threshold");
  });
  for (const auto& [cases, waiver, expires] : request.suite.waivers) {
    if (!matches_pattern(cases, job.options.id)) continue;
    if (waiver.reason == kPlaceholderReason) {
      job.notes.push_back(fmt::format(
          "a waiver is ignored, since its reason is still '{}'. Give your own.", waiver.reason));
    } else if (expires.empty() || utc_now().substr(0, expires.size()) <= expires) {
      job.options.policy.waivers.push_back(waiver);
    } else {
      job.notes.push_back(fmt::format("the waiver '{}' expired on {}.", waiver.reason, expires));
    }
  }
  prepare_mask(job);
  return job;
}

bool is_skipped(const Job& job) { return job.refusal.kind == Reason::Kind::unsupported; }

Reason refusal_of(const std::function<void()>& check, bool is_swept, bool is_from_file,
                  bool skips_any = false) {
  try {
    check();
    return {};
  } catch (const Error& error) {
    if (skips_any || (is_swept && dynamic_cast<const Unsupported*>(&error) != nullptr))
      return {Reason::Kind::unsupported, error.what()};
    if (!is_from_file) throw;
    return {Reason::Kind::error, error.what()};
  }
}

void warn_of_unmatched_waivers(const JobRequest& request, const std::set<std::string>& ids) {
  for (const SuiteWaiver& waiver : request.suite.waivers) {
    if (std::ranges::any_of(
            ids, [&](const std::string& id) { return matches_pattern(waiver.cases, id); }))
      continue;
    request.warn(
        fmt::format("the waiver for '{}' matches no case; the nearest is '{}'.", waiver.cases,
                    nearest(waiver.cases, {ids.begin(), ids.end()}).value_or(*ids.begin())));
  }
}

// Turns the CASE flags in a message's own words into keys, which work wherever a suite does.
std::string with_suite_keys(std::string text) {
  char quote = 0;
  for (size_t at = 0; at < std::min(text.find(kOutputFollows), text.find('\n')) && at < text.size();
       ++at) {
    const bool begins_word = at == 0 || text[at - 1] == ' ';
    if (text[at] == quote) {
      quote = 0;
    } else if (quote == 0 && begins_word && (text[at] == '\'' || text[at] == '`')) {
      quote = text[at];
    } else if (quote == 0 && begins_word && text.compare(at, 2, "--") == 0) {
      const size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz-", at);
      const std::string name = text.substr(at, end - at).substr(2);
      if (std::ranges::count(case_options(), name, &CaseOption::name) > 0)
        text.replace(at, name.size() + 2, '"' + name + '"');
    }
  }
  return text;
}

std::vector<Outcome> outcomes_of(const Job& job,
                                 const std::function<std::vector<Outcome>(const Job&)>& work) {
  if (job.refusal)
    return {{job.options.id, is_skipped(job) ? Verdict::skipped : Verdict::error, job.refusal}};
  try {
    check_interruption();
    return work(job);
  } catch (const std::exception& error) {
    return {{job.options.id, Verdict::error, {Reason::Kind::error, error.what()}}};
  }
}

// A model that runs in no form is at fault itself, whatever the machine.
void blame_refused_model(std::span<Job> jobs, const std::vector<CaseSpec>& specs,
                         const Registry& registry) {
  const auto is_refused = [&](const CaseSpec& spec) {
    return runtime_of(spec).builds_graph &&
           refusal_of([&] { build_graph(spec, registry); }, true, true);
  };
  if (jobs.empty() || !std::ranges::all_of(jobs, is_skipped) ||
      !std::ranges::all_of(specs, is_refused))
    return;
  for (Job& job : jobs) job.refusal.kind = Reason::Kind::error;
}

}  // namespace

std::vector<Job> plan_jobs(const JobRequest& request, const Registry& registry,
                           const ResourceNeeds& needs, Check check) {
  const Shard& shard = request.shard;
  std::vector<Job> jobs;
  std::set<std::string> ids;
  bool names_runtime = false;
  bool uses_runtime = false;
  for (const SuiteEntry& entry : request.suite.entries) {
    const std::vector<CaseSpec> specs = expand_sweeps(entry.case_options);
    const size_t first = jobs.size();
    const bool is_alone = specs.size() == 1 && request.suite.entries.size() == 1;
    for (const CaseSpec& spec : specs) {
      const bool is_ours = std::ssize(ids) % shard.count == shard.index - 1;
      if (!ids.insert(spec.id()).second)
        fail("two cases have the id '{}' and would share a baseline. Give each its own name.",
             spec.id());
      Job job = job_of(request, entry, spec, spec.id());
      job.is_from_suite = request.is_from_file && !entry.may_be_skipped;
      names_runtime = names_runtime || spec.has("runtime");
      uses_runtime = uses_runtime || runtime_of(spec).takes("runtime");
      if (!is_ours) continue;
      if (check == Check::every_case || (check == Check::several_cases && !is_alone))
        job.refusal = refusal_of([&] { check_case(spec, registry, needs); }, specs.size() > 1,
                                 request.is_from_file, entry.may_be_skipped);
      jobs.push_back(std::move(job));
    }
    if (request.is_from_file && entry.case_options.contains("model"))
      blame_refused_model(std::span(jobs).subspan(first), specs, registry);
  }
  if (names_runtime && !uses_runtime && check != Check::none)
    fail("--runtime needs {}.", flags_needed_for("runtime"));
  if (shard.count == 1 && std::ranges::all_of(jobs, is_skipped))
    fail("none of the cases can run here. The first cannot because {}",
         reason_text(jobs.at(0).refusal));
  for (Job& job : jobs) {
    job.options.policy.case_count = ids.size();
    if (uses_runtime && !runtime_of(job.spec).takes("runtime")) job.spec.unset("runtime");
  }
  warn_of_unmatched_waivers(request, ids);
  return jobs;
}

void warn_of_idle_patterns(const std::vector<Job>& jobs, Comparison& comparison) {
  std::map<std::pair<Level, std::string>, std::vector<Outcome*>> users;
  for (const Job& job : jobs) {
    const auto outcome = std::ranges::find(comparison.cases, job.options.id, &Outcome::id);
    if (outcome == comparison.cases.end()) continue;
    for (const PatternLimit& limit : job.options.policy.pattern_limits)
      users[{limit.level, limit.pattern}].push_back(&*outcome);
    for (const Waiver& waiver : job.options.policy.waivers) {
      for (const std::string& pattern : waiver.layers)
        users[{Level::layer, pattern}].push_back(&*outcome);
    }
  }
  for (const auto& [key, cases] : users) {
    const auto may_use = [level = key.first, pattern = key.second](const Outcome* each) {
      const Diff& found = each->diff;
      return !found.total || std::ranges::any_of(level == Level::op ? found.ops : found.layers,
                                                 [&](const Change& row) {
                                                   return matches_pattern(pattern, row.name);
                                                 });
    };
    if (std::ranges::any_of(cases, may_use)) continue;
    cases[0]->warnings.push_back(fmt::format("the suite's pattern '{}' matches no {}.", key.second,
                                             name_of(kLevels, key.first)));
  }
}

Job job_of_saved_runs(const JobRequest& request, const std::string& id) {
  std::vector<std::string> names;
  const SuiteEntry* chosen =
      request.suite.entries.size() == 1 ? request.suite.entries.data() : nullptr;
  for (const SuiteEntry& entry : request.suite.entries) {
    for (const CaseSpec& spec : expand_sweeps(entry.case_options)) {
      if (names.emplace_back(spec.id()) == id || device_id(names.back()) == id) chosen = &entry;
    }
  }
  if (chosen == nullptr)
    fail(
        "the suite has no case '{}' whose limits these runs could take. Give --name with one of "
        "{}.",
        id, fmt::join(names, "; "));
  return job_of(request, *chosen, {}, id);
}

Comparison run_jobs(const std::vector<Job>& jobs,
                    const std::function<std::vector<Outcome>(const Job&)>& work,
                    const std::function<void(const Outcome&)>& ended) {
  const InterruptionScope scope;
  Comparison comparison;
  for (const Job& job : jobs) {
    for (Outcome& outcome : outcomes_of(job, work)) {
      outcome.warnings.insert(outcome.warnings.end(), job.notes.begin(), job.notes.end());
      if (job.is_from_suite && outcome.reason)
        outcome.reason.name = with_suite_keys(outcome.reason.name);
      if (ended) ended(outcome);
      comparison.add(std::move(outcome));
    }
  }
  warn_of_idle_patterns(jobs, comparison);
  return comparison;
}

}  // namespace bench
