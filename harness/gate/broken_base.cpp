#include "harness/gate/broken_base.hpp"

#include "baselines/judge/waivers.hpp"
#include "harness/gate/waiver_advice.hpp"
#include "harness/runtimes/programs/loaded_files.hpp"
#include "harness/runtimes/programs/program_worker.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "harness/sampling/rehearsal.hpp"
#include "harness/system/git.hpp"
#include "harness/system/interruption.hpp"

namespace bench {
namespace {

// One side on its own, for as long as a rehearsal.
struct RunAlone {
  RunAlone(const Job& job, const Configurations& sides, size_t side) {
    try {
      if (const CaseSpec spec = sides.spec_of(side, job.spec); spec.has("model"))
        accesses.names = {absolute(Path(spec.text("model")))};
      worker = sides.worker_of(side, job.spec);
      rehearse(workers_of(*worker, job.options.timeout()), worker->runtime->runs_in_folder,
               {kRehearsedCalls, job.options.budget / 10, job.options.requests}, this_host(),
               [&](const Accesses& run, bool has_failed) {
                 accesses = run;
                 return worker->lend(run, has_failed);
               });
    } catch (const Interrupted&) {
      throw;
    } catch (const OtherSidesFiles&) {
      // It ran, and the comparison's error says the rest.
      return;
    } catch (const Error& error) {
      failure = error.what();
    }
  }

  std::optional<WorkerSpec> worker;
  Accesses accesses;
  // Empty if it ran.
  std::string failure;
};

// A file that git would ignore, that the base missed and that the head does without.
Path missed_file(const RunAlone& base, const RunAlone& head) {
  const Trees trees = head.worker.value_or(WorkerSpec()).trees;
  for (const Path& name : base.accesses.names) {
    const std::optional<Path> twin = trees.twin_of(name.lexically_normal());
    std::error_code ignored;
    if (twin && !exists(name, ignored) && !exists(*twin, ignored) &&
        std::ranges::count(head.accesses.names, *twin, &Path::lexically_normal) == 0 &&
        Git(trees.other).ask({"check-ignore", "--quiet", "--", name}))
      return twin->lexically_relative(trees.own);
  }
  return {};
}

// What stands against calling the base broken; empty if nothing does.
std::string other_explanation(const RunAlone& base, const RunAlone& head, const LentFiles& lent) {
  if (const Path file = lent.refused().empty() ? missed_file(base, head) : lent.refused();
      !file.empty())
    return fmt::format(
        "The base lacks '{}', which git ignores. Commit that, or let the suite's \"build\" make it "
        "in each checkout. ",
        file.string());
  return base.worker && base.worker->runtime->runs_in_folder && !base.accesses.is_traced
             ? "The base could not be traced, so it may only lack a file that git ignores. "
             : "";
}

}  // namespace

Outcome after_failed_comparison(const Job& job, const Configurations& sides,
                                const std::string& error) {
  Outcome outcome{job.options.id, Verdict::error, {Reason::Kind::error, error}};
  const RunAlone head(job, sides, 1);
  if (!head.failure.empty()) {
    outcome.reason.name = head.failure;
    return outcome;
  }
  const RunAlone base(job, sides, 0);
  if (!base.failure.empty()) {
    const std::string explanation = other_explanation(base, head, sides.lent_files());
    if (explanation.empty())
      return {.id = outcome.id,
              .verdict = Verdict::pass,
              .reason = {Reason::Kind::broken_base, base.failure}};
    outcome.reason.name = explanation + "Nothing was compared, since " + base.failure;
  }
  // No pull request can repair its base, so this needs a way out.
  Outcome waived = outcome;
  waived.verdict = Verdict::inconclusive;
  outcome.waiver = suggested_waiver(waived);
  waive_lack_of_verdict(job.options.policy, waived);
  return waived.verdict == Verdict::pass ? waived : outcome;
}

}  // namespace bench
