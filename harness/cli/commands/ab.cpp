#include "base/mask.hpp"
#include "harness/automation/revisions.hpp"
#include "harness/cli/cases.hpp"
#include "harness/cli/judging.hpp"
#include "harness/cli/viewing.hpp"
#include "harness/gate/configurations.hpp"
#include "harness/gate/proposal.hpp"
#include "harness/gate/waiver_advice.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "harness/system/program.hpp"
#include "harness/system/provenance.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

// `side` is "base" or "head".
Configuration side_options_from(const Arguments& args, const std::string& side) {
  const Arguments own(shell_words(args.text(side)), case_group().options);
  if (own.operands().size() == 1 && Git().commit_of(own.operands()[0]))
    fail("--{0} takes CASE flags. A revision needs no flag, as in: bench ab {1}", side,
         shell_quoted(own.operands()[0]));
  if (!own.operands().empty() || own.has("suite") || own.has("batch-file") || own.has("shard"))
    fail("--{} takes the CASE flags of one case, such as '--threads 2'.", side);
  for (const char* flag : {"-exe", "-dir"}) {
    if (args.has(side + flag) && args.text(side + flag).empty())
      fail("--{}{} needs a path.", side, flag);
  }
  Configuration options{
      side, case_texts(own), args.text(side + "-exe"), {}, args.text(side + "-dir")};
  if (args.has(side + "-cmd")) {
    options.case_options["cmd"] = args.text(side + "-cmd");
    options.trace_options = trace_options_from(args);
  }
  for (const std::string& assignment : args.all(side + "-env")) {
    const size_t equals = assignment.find('=');
    if (equals == 0 || equals == std::string::npos)
      fail("--{}-env takes NAME=VALUE, not '{}'.", side, assignment);
    const std::string name = assignment.substr(0, equals);
    the_mask()->add(name, options.variables[name] = assignment.substr(equals + 1),
                    Mask::Owner::caller);
  }
  return options;
}

// It holds in any folder, and whichever program the user's `bench` is.
std::string words_for(const CaseSpec& spec, const Configurations& sides, const Arguments& args) {
  if (args.has("base-cmd"))
    return "ab" + args.repeat(names_of(side_group().options)) + args.repeat(case_flag_names()) +
           args.repeat(names_of(trace_group().options));
  std::string words = args.repeat({"base-exe", "head-exe"});
  if (args.has("head-exe") && !args.has("base-exe")) {
    const bool is_this_program =
        weakly_canonical(absolute(Path(args.text("head-exe")))) == program_path();
    words = is_this_program ? "" : words + " " + shell_flag("base-exe", program_path().string());
  }
  words += args.repeat({"base-env", "head-env"});
  const bool has_folders = args.has("base-dir") || args.has("head-dir");
  if (!has_folders) return "ab " + spec.flags() + args.repeat({"base", "head"}) + words;
  for (const size_t side : {0U, 1U}) {
    const std::string name = side == 0 ? "base" : "head";
    CaseSpec own = sides.spec_of(side, spec);
    if (runtime_of(own).runs_in_folder && !own.has("dir")) own.set("dir", ".");
    own.change_paths([](const CaseOption& /*option*/, const std::string& path) {
      return exists(Path(path)) ? absolute(Path(path)).lexically_normal().string() : path;
    });
    words += " " + shell_flag(name, own.flags());
    if (own.has_files())
      words +=
          " " + shell_flag(name + "-dir", canonical(Path(args.text(name + "-dir", "."))).string());
  }
  return "ab" + words;
}

// A pull request's base runs this in a checkout that its author does not have.
std::string pull_request_command(const Arguments& args, const std::string& id) {
  const Path head = args.text("head-dir");
  const std::string commit = current_commit().substr(0, 10);
  std::string flags = " " + shell_flag("name", name_in(id)) + judge_flags(args);
  Strings variables = process_variables();
  if (variables.contains("BENCH_RUN"))
    return "bash .bench/run pull-request --target " + commit + flags;
  if (const Path suite = Path(args.text("waivers")).lexically_relative(head);
      suite != kDefaultSuite)
    flags += " " + shell_flag("suite", suite.string());
  flags += args.repeat({"runtime"});
  if (!variables["BENCH_BUILD"].empty())
    flags += " " + shell_flag("build", variables["BENCH_BUILD"]);
  std::string own;
  if (!variables["BENCH_SETUP"].empty()) own += " " + shell_flag("setup", variables["BENCH_SETUP"]);
  if (const Path exe = args.text("head-exe");
      is_inside(exe, head) && exe != head / kBuiltProgram && exe != program_path())
    own += " " + shell_flag("exe", exe.lexically_relative(head).string());
  return the_mask()->pasteable((own.empty() ? "bench ab " : "bench pull-request --target ") +
                               commit + flags + own);
}

Comparison compare_workers(const Invocation& call, const Configurations& sides) {
  const Arguments& args = call.args;
  if (!args.has("base-cmd"))
    args.forbid(names_of(trace_group().options), "workers, which measure until they are sure");
  // A side's flags may complete or mend the common ones, and another program may know more
  // networks.
  const bool sides_differ = args.has("base") || args.has("head") || args.has("base-exe") ||
                            args.has("base-dir") || args.has("base-cmd");
  const std::vector<Job> jobs =
      jobs_from(call, {.copies = 2}, sides_differ ? Check::none : Check::every_case);

  // Refuses a bad side before anything is measured.
  for (const Job& job : jobs) {
    if (!args.has("suite") && !job.refusal) sides.workers_for(job.spec);
  }

  const auto compare = [&](const Job& job, const Configurations& own) {
    std::vector<Outcome> outcomes = own.compare(job);
    for (Outcome& each : outcomes) {
      if (args.has("waivers")) each.waiver = suggested_waiver(each);
      if (!args.has("waivers") || !args.has("head-dir")) {
        note_reproduction(each, words_for(job.spec, own, args), job.options,
                          own.redirected_variables());
      } else if (each.verdict == Verdict::regression) {
        each.reproduce = pull_request_command(args, job.options.id);
      }
    }
    return outcomes;
  };
  if (!args.has("waivers"))
    return run_jobs(jobs, [&](const Job& job) { return compare(job, sides); });
  return compare_proposal(
      {read_suite(args.text("suite")), read_suite(absolute(Path(args.text("waivers")))),
       args.has("head-dir"), case_texts(args), judge_settings(args),
       shard_from(args).value_or(Shard()).index == 1},
      jobs, sides, call.registry, compare);
}

void require_two_commands(const Arguments& args) {
  if (!args.has("base-cmd") || !args.has("head-cmd")) fail("give both --base-cmd and --head-cmd.");
  args.forbid({"net", "model", "cmd", "problem", "batch-file", "suite", "base-exe", "head-exe"},
              "--base-cmd");
}

// As in a pull request, a waiver that the base has already excuses nothing.
void keep_new_waivers(const std::optional<Suite>& base, Job& job) {
  std::erase_if(job.options.policy.waivers, [&](const Waiver& waiver) {
    return base && std::ranges::count(base->waivers, waiver, &SuiteWaiver::waiver) > 0;
  });
}

Comparison compare_revisions(const Invocation& call, std::array<Configuration, 2> configurations) {
  const Arguments& args = call.args;
  args.forbid({"base-cmd", "head-cmd", "base-dir", "head-dir", "base-exe", "head-exe", "waivers"},
              "revisions");
  args.forbid(names_of(trace_group().options), "revisions");
  if (args.texts({"suite", "net", "model", "cmd", "problem", "batch-file"}).empty())
    fail("there is no {} here. Say what to compare, as with --cmd 'python run.py' or --model FILE.",
         kDefaultSuite);
  std::vector<Job> jobs = jobs_from(call, {.copies = 2}, Check::none);
  const Path suite = args.has("suite") ? proximate(Path(args.text("suite"))) : Path();
  const Project project{.suite = suite,
                        .build = args.text("build"),
                        .fallback = program_path(),
                        .note = [&](const std::string& text) { call.console.note(text); }};
  const std::vector<std::string>& names = args.operands();
  const Revisions revisions(project, names[0], names.size() > 1 ? names[1] : "");
  std::array<std::optional<Suite>, 2> versions;
  for (const size_t side : {0U, 1U}) {
    const Path& folder = configurations.at(side).folder = revisions.folder(side);
    configurations.at(side).program = project.program_in(folder, revisions.folder(1 - side));
    if (is_regular_file(folder / suite)) versions.at(side) = read_suite(folder / suite, suite);
  }
  const Configurations sides(configurations[0], configurations[1], call.registry, top_of("."));
  const Suite current = args.has("suite") ? read_suite(suite) : Suite();
  const auto compare = [&](const Job& job, const Configurations& own) {
    std::vector<Outcome> outcomes = own.compare(job);
    for (Outcome& each : outcomes) {
      if (each.verdict != Verdict::regression) continue;
      each.reproduce =
          own_command("ab " + shell_line(names) +
                      (args.has("suite") ? flags_of_case(args, job.options.id)
                                         : args.repeat(names_of(case_group().options))) +
                      args.repeat({"base", "head", "base-env", "head-env"}) + judge_flags(args));
      if (args.has("suite") && names.size() == 1) each.waiver = suggested_waiver(each);
    }
    return outcomes;
  };
  for (Job& job : jobs) {
    keep_new_waivers(versions[0], job);
    if (!job.spec.has("cmd")) job.spec.unset("build");
  }
  return run_jobs(jobs, [&](const Job& job) {
    return compare_versions(job, versions, current, case_texts(args), sides, compare);
  });
}

Verdict ab(const Invocation& call) {
  const Arguments& args = call.args;
  const ComparisonOutput output(call);
  // The base's values get their variables' own names in the mask.
  const Configuration base = side_options_from(args, "base");
  const Configuration head = side_options_from(args, "head");
  if (!args.operands().empty()) return output.deliver(compare_revisions(call, {base, head}));
  // Two equal sides serve to try the gate itself, if a case is named.
  if (args.texts(names_of(side_group().options)).empty() && !args.has("waivers") &&
      (args.has("cmd") ? !args.has("name")
                       : args.texts({"net", "model", "problem", "batch-file", "shard"}).empty() &&
                             args.text("suite", kDefaultSuite) == kDefaultSuite))
    fail("name the revision to compare your work tree with, as in: bench ab main");
  const bool is_pull_request = args.has("waivers") && args.has("head-dir");
  const Configurations sides(base, head, call.registry,
                             is_pull_request ? top_of(head.folder) : Path());
  if (args.has("base-cmd") || args.has("head-cmd")) require_two_commands(args);
  return output.deliver(compare_workers(call, sides));
}

}  // namespace

Command ab_command() {
  return {
      "ab",
      "[BASE [HEAD]] [CASE | --base-cmd CMD --head-cmd CMD [TRACE]] [JUDGE]",
      "Compare your work tree with a git revision, or any two sides. Two revisions are compared "
      "with each other. A side may have its own CASE flags, program and variables. A command is "
      "timed whole, unless it serves turns or writes a trace to $BENCH_TRACE.",
      "main --cmd 'python run.py'",
      ab,
      {{"waivers", "FILE", "Take this suite as a proposed change to --suite."}},
      {side_group(), case_group(), judge_group(), trace_group()},
      {"name", "cmd", "model", "backend", "build", "base", "head", "base-cmd", "head-cmd",
       "threshold", "strict", "verbose", "html"},
      {"waivers"},
      0,
      2};
}

}  // namespace bench
