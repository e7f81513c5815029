#include "harness/automation/pull_request.hpp"

#include "base/error.hpp"
#include "base/parsing.hpp"
#include "harness/automation/comment.hpp"
#include "harness/automation/report_folder.hpp"
#include "harness/cases/case_spec.hpp"
#include "harness/system/interruption.hpp"
#include "harness/system/program.hpp"
#include "harness/system/worktree.hpp"

namespace bench {
namespace {

Path check_out_merge_base(const PullRequestOptions& options, const Worktree& place) {
  const Git git;
  const std::string prefix = git.prefix();
  const std::optional<std::string> target = git.commit_of(options.target);
  if (!target)
    fail(
        "'{}' is no branch or commit here. Fetch the branch that this will be merged into, and "
        "name it with --target.",
        options.target);
  const std::optional<std::string> commit = git.ask({"merge-base", "HEAD", *target});
  if (!commit) fail("found no merge base with {}. Fetch the whole history.", options.target);
  if (commit == git.commit_of("HEAD") && git.ask({"diff", "--quiet", "HEAD"}))
    options.project.note(
        fmt::format("warning: this checkout has no changes that '{}' lacks.", options.target));
  // Where earlier releases left it.
  remove_all(Path(git.run({"rev-parse", "--absolute-git-dir"}, "find the repository")) /
             "bench-base");
  place.renew(*commit);
  return place.top() / prefix;
}

// Where the merge base has the suite. Git knows if it was moved.
Path suite_in(const Path& base, const Path& suite) {
  if (exists(base / suite)) return suite;
  const Path prefix = Git().prefix();
  // Each move is "R100", the old path and the new one, from the top.
  const std::vector<std::string> words =
      split(Git().run({"diff", "--no-relative", "--find-renames", "--diff-filter=R",
                       "--name-status", "-z", Git(base).commit_of("HEAD").value_or("")},
                      "look for the suite"),
            '\0');
  for (size_t at = 0; at + 2 < words.size(); at += 3) {
    if (words[at + 2] == (prefix / suite).lexically_normal())
      return ("/" / Path(words[at + 1])).lexically_relative("/" / prefix);
  }
  return suite;
}

// Where there is no base to compare with. `lack` says why.
Verdict try_head_alone(const Project& project, const ReportFolder& reports,
                       const std::string& lack) {
  if (!project.is_built) project.build_in(".");
  const Capture unused;
  if (project.run(
          joined({project.program_in(".", "."), "run", "--iterations", "1", "--warmup", "0"},
                 project.case_flags(".")),
          {}, unused.descriptor()) != Verdict::pass)
    fail("some of the suite's cases do not run. The log above says why.");
  project.note("warning: " + lack);
  reports.add_to_summary("Not checked: " + lack + " The cases all run.", false);
  return Verdict::pass;
}

// Returns why it is broken; empty if it is built.
std::string build_base(const Project& project, const Path& base, LentFiles& lent) {
  try {
    project.build_in(base, &lent);
    read_suite(base / project.suite);
    return {};
  } catch (const Interrupted&) {
    throw;
  } catch (const UnbuildableHere&) {
    throw;
  } catch (const Error& error) {
    return fmt::format("the merge base is broken, so nothing was compared: {}", error.what());
  }
}

bool has_case(const Path& suite, const std::string& name) {
  return name.empty() || std::ranges::count(case_ids(read_suite(suite), {}), name, name_in) > 0;
}

std::vector<std::string> comparison_command(const Project& project, const Project& before,
                                            const Path& base) {
  const Path here = std::filesystem::current_path();
  return joined({project.program_in(base, here), "ab", "--waivers", here / project.suite,
                 "--head-exe", project.program_in(here, base), "--head-dir", here},
                before.case_flags(base));
}

// The names of the cases that passed because their base is broken.
std::set<std::string> with_broken_base(const Comparison& comparison) {
  std::set<std::string> names;
  for (const Outcome& each : comparison.cases) {
    if (each.verdict == Verdict::pass && each.reason) names.insert(name_in(each.id));
  }
  return names;
}

// Puts this checkout's own code in the base's place. If that fails there too, the place is at
// fault, and every pull request would pass unchecked.
void require_sound_place(Project project, const Worktree& place,
                         const std::set<std::string>& names) {
  const std::string edits = Git().ask({"stash", "create"}).value_or("");
  place.renew(edits.empty() ? Git().require_commit("HEAD") : edits);
  const Path control = place.top() / Git().prefix();
  LentFiles lent(top_of("."));
  bool is_sound = exists(control / project.suite) && build_base(project, control, lent).empty();
  for (const std::string& name : names) {
    project.name = has_case(project.suite, name) ? name : "";
    const ScratchFolder scratch;
    const ReportFolder reports(scratch.path());
    const Capture unused;
    is_sound = is_sound &&
               project.run(joined(comparison_command(project, project, control),
                                  {"--budget=1", "--out", reports.comparison()}),
                           control, unused.descriptor()) != Verdict::error &&
               with_broken_base(reports.read()).empty();
  }
  if (!is_sound)
    fail(
        "the merge base fails in bench's checkout, '{}', and so does this pull request's own code. "
        "Nothing was compared. Commit "
        "all that it needs, and let it work in any folder and on no branch.",
        control.string());
}

// A regression is in `found` before anything else can go wrong.
Verdict compare_with_merge_base(const PullRequestOptions& options, const ReportFolder& reports,
                                Verdict& found) {
  Project project = options.project;
  const Path here = std::filesystem::current_path();
  project.suite = (here / project.suite).lexically_normal().lexically_relative(here);
  read_suite(project.suite);  // Refuses a bad one before anything is built.
  Git().prefix();             // Refuses a folder that is in no repository.
  const Worktree place(Git(), "base");
  const Path base = check_out_merge_base(options, place);
  Project before = project;
  before.suite = suite_in(base, project.suite);
  if (!exists(base / before.suite)) {
    const std::string lack = fmt::format(
        "the merge base has no {}, so there is nothing to judge by yet.", project.suite.string());
    if (options.new_suite_fails) fail("{}", lack);
    return try_head_alone(project, reports, lack);
  }
  std::optional<LentFiles> lent(top_of(here));
  if (const std::string fault = build_base(before, base, *lent); !fault.empty()) {
    lent.reset();
    require_sound_place(project, place, {});
    return try_head_alone(project, reports, fault);
  }
  if (!has_case(base / before.suite, project.name) && has_case(project.suite, project.name))
    return try_head_alone(project, reports,
                          fmt::format("the merge base has no case '{}'.", project.name));
  if (!project.is_built) project.build_in(here);
  std::vector<std::string> flags = project.judge_flags;
  if (options.is_verbose) flags.emplace_back("--verbose");
  const Verdict ended = project.run(
      joined(comparison_command(project, before, base), joined(reports.flags(), flags)), base);
  if (ended == Verdict::regression) found = ended;
  if (!exists(reports.summary()) || !exists(reports.comparison()))
    fail("the comparison ended without a result, so there is no report. The log above says why.");
  const std::string commit = Git(base).commit_of("HEAD").value_or("").substr(0, 10);
  reports.add_to_summary(
      fmt::format("The base is {}, the merge base with {}.", commit, options.target), false);
  if (ended == Verdict::regression || ended == Verdict::error) return ended;
  const Comparison comparison = reports.read();
  lent.reset();
  if (const std::set<std::string> names = with_broken_base(comparison); !names.empty())
    require_sound_place(project, place, names);
  const Verdict verdict = comparison.verdict(options.tolerated);
  if (verdict == Verdict::pass && ended != verdict)
    project.note("warning: a case has no verdict. To fail on that, give --on-inconclusive fail.");
  return verdict;
}

}  // namespace

Verdict check_pull_request(const PullRequestOptions& options) {
  const ReportFolder reports(options.out);
  const Verdict verdict = reports.catching_errors(options.project.note, [&](Verdict& found) {
    found = compare_with_merge_base(options, reports, found);
  });
  try {
    // After an error too, or else an earlier pass would stay on the page.
    if (options.comments)
      post_comment(options.project.suite, read_file(reports.summary()), process_variables());
  } catch (const std::exception& error) {
    options.project.note(fmt::format("warning: the pull request got no comment: {}", error.what()));
  }
  return verdict;
}

}  // namespace bench
