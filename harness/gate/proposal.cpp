#include "harness/gate/proposal.hpp"

#include "harness/cases/suite_change.hpp"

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
    return std::ranges::count(known, job.options.id) > 0 || change.is_successor(job.options.id);
  });
  return jobs;
}

// `successor` is what the head's suite has in place of a case, and is empty if it has nothing.
std::string replacement_warning(const std::string& successor) {
  if (successor.empty()) return "the head's suite no longer has this case.";
  return fmt::format(
      "the head's suite has '{}' in place of this case, so that is what was compared with it.",
      successor);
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
  Comparison comparison = run_jobs(jobs, [&](const Job& job) -> std::vector<Outcome> {
    const std::string& id = job.options.id;
    if (proposal.has_folder && has_own_files && sides.run_the_same_network(job.spec))
      return {{id, Verdict::skipped, {Reason::Kind::same_program}}};
    // Flags may have changed the id, which the suites do not know of.
    const std::string successor = change.has_base_case(id) ? change.successor(id) : id;
    if (successor.empty() && !sides.head_has_files(job.spec))
      return {{id, Verdict::skipped, {Reason::Kind::removed_case}}};
    Strings places = change.places(id);
    for (const auto& given : proposal.case_options) places.erase(given.first);
    std::vector<Outcome> outcomes = compare(job, sides.with_head_options(places));
    for (Outcome& each : outcomes) {
      if (successor != id) each.warnings.push_back(replacement_warning(successor));
    }
    return outcomes;
  });
  run_jobs(
      added, [&](const Job& job) { return std::vector{sides.try_on_head(job)}; },
      [&](const Outcome& outcome) { comparison.add(outcome); });
  return comparison;
}

}  // namespace bench
