#include "harness/gate/checkout.hpp"

#include "base/mask.hpp"
#include "base/parsing.hpp"
#include "harness/runtimes/programs/program_worker.hpp"
#include "harness/system/command_variables.hpp"
#include "harness/system/program.hpp"
#include "harness/system/provenance.hpp"
#include "harness/system/worktree.hpp"

namespace bench {
namespace {

// What would set up a checkout of today's commit.
std::string build_command_of(const CaseSpec& spec) {
  Strings variables = process_variables();
  const std::string build = spec.has("build") ? spec.text("build") : variables["BENCH_BUILD"];
  return variables["BENCH_SETUP"].empty()
             ? build
             : fmt::format("({}\n) || exit\n{}", variables["BENCH_SETUP"], build);
}

void build_checkout(const Checkout& checkout, const std::string& build, const Path& folder,
                    const Path& today) {
  std::optional<BuildMark> building;
  if (!build.empty()) building.emplace(folder);
  add_to_mask(build, folder / checkout.folder);
  const Capture printed;
  const std::optional<Exit> exit =
      Process({.command = {"bash", "-c", build},
               .variables = Trees::around(folder, today).redirect(process_variables()),
               .descriptors = {{1, printed.descriptor()}, {2, printed.descriptor()}},
               .is_supervised = true,
               .folder = folder / checkout.folder})
          .wait(INFINITY);
  if (!exit || !exit->succeeded())
    fail("the baseline's commit, {}, could not be set up.{}", checkout.commit.substr(0, 10),
         printed.tail());
}

Path prepare_checkout(const Checkout& checkout, const std::string& build, const Path& today) {
  if (!is_hash(checkout.commit)) fail("the baseline names no commit.");
  const Worktree place(Git(today), checkout.name());
  place.keep(checkout.commit, "", [&] {
    build_checkout(checkout, build, place.top(), today);
    return std::vector<Path>();
  });
  return place.top();
}

}  // namespace

std::optional<Checkout> checkout_for(const CaseSpec& spec,
                                     const std::function<void(const std::string&)>& warn) {
  const Path folder = spec.text("dir");
  const Strings variables = process_variables();
  const std::string build = build_command_of(spec);
  add_to_mask(build, folder);
  Checkout checkout{
      current_commit(folder),
      output_of({"git", "rev-parse", "--show-prefix"}, variables, folder).value_or(""),
      the_mask()->storable(build)};
  if (checkout.commit.empty()) {
    warn(
        "the program is in no git repository, so later gates cannot run it as it is now. They will "
        "use the stored numbers, with wider limits.");
    return std::nullopt;
  }
  if (!output_of({"git", "diff", "--quiet", "HEAD"}, variables, folder) ||
      !output_of({"git", "ls-files", "--others", "--exclude-standard", "*.py"}, variables, folder)
           .value_or("")
           .empty())
    warn(
        "some changes are not committed. If the program uses them, later gates cannot run it as it "
        "is now, and will use the stored numbers.");
  return checkout;
}

WorkerSpec checkout_worker(const Baseline& baseline, const Checkout& checkout,
                           const WorkerSpec& head, TodaysValues& values) {
  const Path today = property_text(head.request, "dir");
  WorkerSpec worker{.runtime = head.runtime,
                    .title = "the baseline's commit",
                    .variables = head.variables,
                    .request = head.request,
                    .is_reference = true,
                    .cores = head.cores,
                    .open_thread_variables = head.open_thread_variables};
  worker.request["cmd"] = values.command(property_text(baseline.side.info.config, "cmd"),
                                         property_text(head.request, "cmd"));
  const std::string build =
      values.command(checkout.build, build_command_of(CaseSpec::from_request(head.request)));
  worker.request["dir"] = (prepare_checkout(checkout, build, today) / checkout.folder).string();
  for (const auto& setting : program_settings(head.variables))
    worker.variables.erase(setting.first);
  // An empty one was read by the program, and was not set.
  for (const auto& [name, value] : values.settings(baseline.side.info.environment.settings)) {
    worker.variables.erase(name);
    if (!value.empty()) worker.variables[name] = value;
  }
  worker.move_to(Trees::around(property_text(worker.request, "dir"), today));
  return worker;
}

}  // namespace bench
