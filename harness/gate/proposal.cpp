#include "harness/gate/proposal.hpp"

#include "harness/cases/suite_change.hpp"
#include "harness/gate/broken_base.hpp"
#include "harness/system/interruption.hpp"

namespace bench {
namespace {

std::vector<Job> new_jobs(const Proposal& proposal, const SuiteChange& change,
                          const Registry& registry) {
  if (!proposal.tries_new_cases) return {};
  Suite proposed = proposal.proposed;
  for (SuiteEntry& entry : proposed.entries) {
    if (proposal.case_options.contains("runtime") && entry.case_options.contains("runtime"))
      entry.case_options["runtime"] = proposal.case_options.at("runtime");
  }
  const JobRequest request{proposed,    true,
                           {},          proposal.judge_settings,
                           no_progress, [](const std::string& /*warning*/) {}};
  const std::vector<std::string> known = case_ids(proposal.base, {});
  std::vector<Job> jobs = plan_jobs(request, registry, {}, Check::none);
  std::erase_if(jobs, [&](const Job& job) {
    const CaseSpec* before = change.predecessor(job.options.id);
    const auto name = proposal.case_options.find("name");
    return std::ranges::count(known, job.options.id) > 0 ||
           (name != proposal.case_options.end() && name_in(job.options.id) != name->second) ||
           (before != nullptr && have_same_workload(*before, job.spec));
  });
  return jobs;
}

// The command line's options come before the suite's.
CaseSpec counterpart(const Strings& flags, const CaseSpec& base, const CaseSpec& successor) {
  CaseSpec spec = with_implementation(base, successor);
  for (const auto& given : flags) {
    spec.unset(given.first);
    if (base.was_given(given.first)) spec.set(given.first, base.text(given.first));
  }
  return spec;
}

std::vector<Outcome> compare_with_successor(const Proposal& proposal, const SuiteChange& change,
                                            Job job, Configurations sides, bool skips_networks,
                                            const CompareJob& compare) {
  const std::string id = job.options.id;
  const CaseSpec* successor = change.successor(id);
  // Flags may have changed the id, which the suites do not know of.
  const bool is_gone = change.had(id) && successor == nullptr;
  if (successor != nullptr) {
    sides = sides.with_head_case(counterpart(proposal.case_options, job.spec, *successor));
    job.options.inputs_may_differ = !have_same_workload(job.spec, *successor);
  }
  if (skips_networks && sides.run_the_same_network(job.spec))
    return {{id, Verdict::skipped, {Reason::Kind::same_program}}};
  if (is_gone && !sides.has_files(1, job.spec)) {
    if (const std::string candidates = change.candidates(id); !candidates.empty())
      return {{id, Verdict::inconclusive, {Reason::Kind::unclear_rename, candidates}}};
    return {{id, Verdict::skipped, {Reason::Kind::removed_case}}};
  }
  job.options.may_be_identical = proposal.has_folder;
  std::vector<Outcome> outcomes;
  try {
    outcomes = compare(job, sides);
  } catch (const Interrupted&) {
    throw;
  } catch (const Error& error) {
    if (!proposal.has_folder) throw;
    outcomes = {after_failed_comparison(job, sides, error.what())};
  }
  if (is_gone) outcomes[0].warnings.emplace_back("the head's suite no longer has this case.");
  if (successor != nullptr && successor->id() != id)
    outcomes[0].warnings.push_back(fmt::format(
        "the head's suite has '{}' in place of this case, so that is what was compared with it{}.",
        successor->id(), job.options.inputs_may_differ ? ", on the base's workload" : ""));
  return outcomes;
}

}  // namespace

Comparison compare_proposal(const Proposal& proposal, const std::vector<Job>& jobs,
                            const Configurations& sides, const Registry& registry,
                            const CompareJob& compare) {
  const SuiteChange change =
      proposal.has_folder ? SuiteChange(proposal.base, proposal.proposed) : SuiteChange();
  const std::vector<Job> added = new_jobs(proposal, change, registry);
  const bool has_own_files =
      std::ranges::any_of(jobs, [](const Job& job) { return job.spec.has_files(); });
  Comparison comparison = run_jobs(jobs, [&](const Job& job) {
    return compare_with_successor(proposal, change, job, sides,
                                  proposal.has_folder && has_own_files, compare);
  });
  run_jobs(
      added, [&](const Job& job) { return std::vector{sides.try_on_head(job)}; },
      [&](const Outcome& outcome) { comparison.add(outcome); });
  return comparison;
}

std::vector<Outcome> compare_versions(Job job, const std::array<std::optional<Suite>, 2>& versions,
                                      const Suite& current, const Strings& flags,
                                      const Configurations& sides, const CompareJob& compare) {
  std::array<CaseSpec, 2> specs = {job.spec, job.spec};
  for (const size_t side : {0U, 1U}) {
    const SuiteChange change(versions.at(side).value_or(current), current);
    if (const CaseSpec* own = change.predecessor(job.options.id))
      specs.at(side) = counterpart(flags, job.spec, *own);
  }
  job.spec = specs[0];
  const Configurations own = sides.with_head_case(specs[1]);
  if (!own.has_files(0, job.spec)) return {own.try_on_head(job)};
  if (own.run_the_same_network(job.spec))
    return {{job.options.id, Verdict::skipped, {Reason::Kind::same_program}}};
  job.options.may_be_identical = job.options.base_is_kept = true;
  return compare(job, own);
}

}  // namespace bench
