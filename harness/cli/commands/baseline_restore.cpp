#include <set>

#include "harness/cli/cases.hpp"
#include "harness/gate/restoring.hpp"
#include "harness/system/provenance.hpp"
#include "reports/explanations.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

Verdict restore(const Invocation& call) {
  const Store store = store_from(call);
  const std::string here = current_commit();
  std::set<std::string> commits;
  return for_each_job(jobs_from(call, {}, Check::none), call.console, [&](const Job& job) {
    for (const MissingBuild& missing : missing_builds(store, job.options.id)) {
      if (call.args.has("list")) {
        if (!missing.commit.empty() && commits.insert(missing.commit).second)
          call.console.print(printable(missing.commit) + "\n");
      } else if (missing.commit.empty() || missing.commit != here) {
        call.console.note(fmt::format(
            "{}: a missing build is of commit '{}', which is not the one checked out here.",
            job.options.id, missing.commit));
      } else {
        const std::vector<std::string> differences = restore_build(store, job.spec, missing);
        call.console.print(printable(fmt::format("{}: restored the reference build. {}",
                                                 job.options.id, substitute_text(differences))) +
                           "\n");
      }
    }
    return Verdict::pass;
  });
}

}  // namespace

Command baseline_restore_command() {
  return {"baseline restore",
          "CASE",
          "Replace a lost reference build. Check out the commit that it was made from, build bench "
          "there, and run this with that program.",
          "--net resnet --list",
          restore,
          {{"list", "", "Only print the commits whose builds are missing."}, store_option()},
          {case_group()},
          {"suite", "net", "model", "list"},
          {"build"}};
}

}  // namespace bench
