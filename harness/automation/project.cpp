#include "harness/automation/project.hpp"

#include <fmt/ranges.h>
#include <cmath>
#include "base/error.hpp"
#include "base/mask.hpp"
#include "harness/automation/comment.hpp"
#include "harness/cases/case_spec.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "harness/system/command_variables.hpp"
#include "harness/system/program.hpp"
#include "harness/system/relay.hpp"
#include "harness/system/trees.hpp"

namespace bench {
namespace {

struct BuildStep {
  Path folder;
  std::string command;

  bool operator==(const BuildStep&) const = default;
};

// The suite's build command, and then those of its cases, each once.
std::vector<BuildStep> build_steps(const Path& file, const Path& text) {
  const Suite suite = read_suite(text, file);
  std::vector<BuildStep> steps;
  const auto add = [&](const Path& folder, const std::string& command) {
    const BuildStep step{(folder / "").lexically_normal(), command};
    if (!command.empty() && std::ranges::count(steps, step) == 0) steps.push_back(step);
  };
  add(file.parent_path(), suite.build);
  for (const SuiteEntry& entry : suite.entries) {
    Strings options = entry.case_options;
    if (options["build"] != suite.build) add(options["dir"], options["build"]);
  }
  return steps;
}

// Runs a step that has failed again, traced and unseen, for as long as it can be lent more.
bool succeeds_with_lent_files(const BuildStep& step, const Strings& variables, LentFiles& lent) {
  while (true) {
    const Capture log;
    const std::optional<Exit> exit = Process({.command = {"bash", "-c", step.command},
                                              .variables = variables,
                                              .is_supervised = true,
                                              .folder = step.folder,
                                              .file_log = log.descriptor()})
                                         .wait(INFINITY);
    if (exit && exit->succeeded()) return true;
    const Accesses run = read_file_log(log.path());
    if (lent.lend(top_of(step.folder), run, true, LentFiles::Use::build)) continue;
    if (run.is_traced && lent.refused().empty()) return false;
    throw UnbuildableHere(fmt::format(
        "the build failed in '{}', perhaps for lack of {}, which git ignores. Commit what it "
        "needs, "
        "or let the build command make it.",
        step.folder.string(), run.is_traced ? "'" + lent.refused().string() + "'" : "a file"));
  }
}

}  // namespace

void Project::build_in(const Path& folder, LentFiles* lent) const {
  const Strings own_variables = Trees::around(folder, ".").redirect(variables());
  std::optional<BuildMark> mark;
  const auto run_step = [&](const BuildStep& step) {
    if (step.command.empty()) return;
    if (!mark) mark.emplace(folder);
    add_to_mask(step.command, step.folder);
    const Exit exit = run_in_view({"bash", "-c", step.command}, own_variables, step.folder);
    if (exit.succeeded()) return;
    if (lent == nullptr || !succeeds_with_lent_files(step, own_variables, *lent))
      fail("the build failed in '{}': `{}` {}.", step.folder.string(),
           the_mask()->pasteable(step.command), exit.text());
    const std::set<Path> files = lent->files_in(top_of(folder));
    note(fmt::format(
        "The build failed at first, and succeeded {}.",
        files.empty()
            ? "when it was run again"
            : fmt::format("with your {}, which git ignores",
                          fmt::join(std::vector<std::string>(files.begin(), files.end()), ", "))));
  };
  const Path place = absolute(folder).lexically_normal();
  run_step({place, setup});
  run_step({place, build});
  // A commit from before the suite is built as today's is.
  const Path text = is_regular_file(place / suite) ? place / suite : suite;
  if (build.empty() && is_regular_file(text))
    std::ranges::for_each(build_steps(place / suite, text), run_step);
}

std::string Project::recipe() const {
  std::string text = fmt::format("{}\n{}\n{}", setup, build, suite.string());
  if (!build.empty() || !is_regular_file(suite)) return text;
  for (const BuildStep& step : build_steps(suite, suite))
    text += fmt::format("\n{}\n{}", step.folder.string(), step.command);
  return text;
}

Path Project::program_in(const Path& folder, const Path& other) const {
  if (is_regular_file(folder / exe)) return canonical(folder / exe);
  if (exe == kBuiltProgram && !is_regular_file(other / exe)) return fallback;
  fail("there is no program '{}'. Give a --build command that makes it, or its path with --exe.",
       (folder / exe).lexically_normal().string());
}

std::vector<std::string> Project::suite_flags() const {
  std::vector<std::string> flags = {"--suite", suite};
  if (!name.empty()) flags.push_back("--name=" + name);
  return flags;
}

std::vector<std::string> Project::case_flags(const Path& folder) const {
  std::vector<std::string> flags = suite_flags();
  for (const SuiteEntry& entry : read_suite(folder / suite).entries) {
    for (const CaseSpec& spec : expand_sweeps(entry.case_options)) {
      if (!runtime.empty() && runtime_of(spec).takes("runtime"))
        return joined(flags, {"--runtime", runtime});
    }
  }
  return flags;
}

Strings Project::variables() const {
  Strings variables = process_variables();
  variables.erase(kCommentToken);
  // They also set up the baseline's commit of a Python program.
  if (!setup.empty()) variables["BENCH_SETUP"] = setup;
  if (!build.empty()) variables["BENCH_BUILD"] = build;
  return variables;
}

Verdict Project::run(const std::vector<std::string>& command, const Path& folder,
                     int output) const {
  const Exit exit = run_to_end({.command = command,
                                .variables = variables(),
                                .descriptors = {{1, output}, {2, 2}},
                                .folder = folder});
  if (exit.signal != 0) note(fmt::format("'{}' {}.", command[0], exit.text()));
  switch (exit.signal == 0 ? exit.code : 2) {
    case 0: return Verdict::pass;
    case 1: return Verdict::regression;
    case 3: return Verdict::inconclusive;
    default: return Verdict::error;
  }
}

std::vector<std::string> joined(std::vector<std::string> first,
                                const std::vector<std::string>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace bench
