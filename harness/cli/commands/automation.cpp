#include <cstdlib>

#include "harness/automation/bisection.hpp"
#include "harness/automation/nightly.hpp"
#include "harness/automation/pull_request.hpp"
#include "harness/cli/cases.hpp"
#include "harness/cli/judging.hpp"
#include "harness/cli/viewing.hpp"
#include "harness/system/git.hpp"
#include "harness/system/program.hpp"

namespace bench {
namespace {

constexpr const char* kDefaultReports = "bench-report";

std::vector<Option> with_project_options(std::vector<Option> options) {
  options.insert(
      options.begin(),
      {{"suite", "FILE", "Take the cases from this suite (bench.json)."},
       {"name", "NAME", "Take only the suite's cases of this name."},
       {"verbose", "", "Also print the tables of rows, the method and the limits."},
       {"build", "CMD", "Build each checkout with this, in place of the suite's command."},
       {"setup", "CMD", "Run this in each checkout before its build."},
       {"no-build", "", "Take the current checkout as set up and built."},
       {"exe", "PATH", "Measure with the bench that the build leaves here (build/bench)."},
       {"runtime", "PATH", "Use this runtime in place of the suite's."},
       {"out", "DIR", "Write the reports in this folder (bench-report)."}});
  return options;
}

Option on_inconclusive_option() {
  return {"on-inconclusive", "fail|warn",
          "Say whether a case without a verdict fails. By default it does, unless only noise is to "
          "blame."};
}

Project project_from(const Invocation& call) {
  const Arguments& args = call.args;
  const char* named = std::getenv("BENCH");
  return {args.text("suite", kDefaultSuite),
          args.text("setup"),
          args.text("build"),
          args.text("exe", kBuiltProgram),
          named != nullptr && is_regular_file(Path(named)) ? absolute(Path(named)) : program_path(),
          args.text("runtime"),
          args.text("name"),
          args.words(names_of(judge_options())),
          args.has("no-build"),
          [&console = call.console](const std::string& text) { console.note(text); }};
}

Project project_with_suite(const Invocation& call) {
  Project project = project_from(call);
  if (!exists(project.suite))
    fail("there is no suite '{}'. Write one with `bench init`, or name yours with --suite.",
         project.suite.string());
  return project;
}

Verdict nightly(const Invocation& call) {
  const Arguments& args = call.args;
  const NightOptions options{
      project_with_suite(call),
      store_from(call),
      args.text("out", kDefaultReports),
      args.text("data-branch"),
      args.has("read-only"),
      args.choice("on-inconclusive", kOnInconclusive,
                  args.has("read-only") ? Tolerated::none : Tolerated::precision),
      [&](const Comparison& night) { call.console.print(report_of(night, args.has("verbose"))); }};
  const Path root = options.store.root();
  if (const Path other = options.project.suite.parent_path() / root;
      !args.has("store") && !args.has("data-branch") && !exists(root) && exists(other))
    fail("there is no store '{}' here, but there is '{}'. Name the one that you mean with --store.",
         root.string(), other.string());
  if (args.has("build-only")) {
    args.forbid({"shard", "merge", "no-build"}, "--build-only");
    options.project.build_in(".");
    return Verdict::pass;
  }
  if (args.has("merge")) {
    args.forbid({"shard"}, "--merge");
    return merge_night(options);
  }
  return args.has("shard") ? run_night_shard(options, parse_shard(args.text("shard")))
                           : run_night(options);
}

std::string default_target() {
  for (const char* name : {"origin/HEAD", "origin/main", "origin/master", "main", "master"}) {
    if (Git().commit_of(name)) return name;
  }
  fail("name the branch that this will be merged into, with --target.");
}

Verdict pull_request(const Invocation& call) {
  const Arguments& args = call.args;
  return check_pull_request(
      {project_with_suite(call), args.has("target") ? args.text("target") : default_target(),
       args.text("out", kDefaultReports),
       args.choice("on-inconclusive", kOnInconclusive, Tolerated::precision),
       args.choice("on-new-suite", kFailOrWarn, true), args.has("comment"), args.has("verbose")});
}

// Reports advise them, so they are taken. The help leaves them to `bench gate`.
OptionGroup limits_group() {
  OptionGroup group{"", judge_group().options};
  group.options.resize(judge_options().size());
  return group;
}

std::vector<OptionGroup> bisect_groups() {
  return {case_group(), judge_group(), {"", side_group().options}, {"", trace_group().options}};
}

// Each commit's report would replace the last.
std::vector<std::string> bisect_unlisted() {
  std::vector<std::string> names = joined(names_of(report_options()), {"shard", "on-inconclusive"});
  std::erase(names, "verbose");
  return names;
}

Verdict bisect(const Invocation& call) {
  const Arguments& args = call.args;
  if (args.operands().size() != 2) fail("name two commits, as in: bench bisect v1.0 main");
  BisectOptions options{project_from(call), args.operands()[0], args.operands()[1],
                        args.text("lib-dir"), args.text("run")};
  for (const OptionGroup& group : bisect_groups()) {
    std::vector<std::string> names = names_of(group.options);
    std::erase(names, "build");
    options.flags = joined(options.flags, args.words(names));
  }
  const bool has_case =
      !args.texts({"run", "net", "model", "cmd", "problem", "batch-file", "suite"}).empty();
  const bool takes_default_suite = !has_case && exists(options.project.suite);
  if (!has_case)
    options.flags = joined(options.flags, takes_default_suite
                                              ? std::vector<std::string>{"--suite", kDefaultSuite}
                                              : std::vector<std::string>{"--net", "resnet"});
  if (!takes_default_suite && !args.has("suite")) options.project.suite.clear();
  options.runs_own_files = args.has("model") || args.has("cmd") || !options.project.suite.empty();
  const auto [commit, report] = find_slower_commit(options);
  call.console.print(fmt::format("{}\n{} is the first bad commit\n", report, commit));
  call.console.print(
      Document{Paragraph{Git().ask({"log", "-1", "--format=%an, %as: %s", commit}).value_or("")}});
  return Verdict::pass;
}

}  // namespace

std::vector<Command> automation_commands() {
  return {
      {"nightly",
       "[--suite FILE] [--build CMD]",
       "Gate a suite, and keep its baselines and history. It builds, gates and records each case, "
       "stores the "
       "baselines "
       "that are due, and checks for drift. Exit 3 means that something was not checked.",
       "--data-branch bench-data",
       nightly,
       with_project_options(
           {store_option(),
            {"data-branch", "NAME",
             "Fetch the store from this branch of origin, and push it back."},
            {"read-only", "", "Judge, and record nothing."},
            on_inconclusive_option(),
            {"shard", "I/N", "Measure a share of the cases, and leave the store alone."},
            {"merge", "", "Merge the shards in --out, and write the store."},
            {"build-only", "", "Only build, for shards that share this checkout."}}),
       {limits_group()}},
      {"pull-request",
       "[--target BRANCH] [--suite FILE] [--build CMD]",
       "Judge this checkout against its merge base. The cases and the limits are the merge base's, "
       "and no store is used.",
       "--target origin/main",
       pull_request,
       with_project_options(
           {{"target", "BRANCH", "Name what this will be merged into (the default branch)."},
            {"comment", "", "Post the summary, with the token in $BENCH_COMMENT_TOKEN."},
            on_inconclusive_option(),
            {"on-new-suite", "fail|warn",
             "Say whether a merge base without the suite fails (fail)."}}),
       {limits_group()}},
      {"bisect",
       "GOOD BAD [--build CMD] [CASE] [JUDGE]",
       "Find the commit that made a case slower. Each commit is built in a checkout of its own and "
       "paired "
       "with GOOD. It takes the flags of `bench ab`. The default case is bench.json.",
       "v1.0 main --model models/ours.onnx --backend onnxruntime",
       bisect,
       {{"build", "CMD", "Build each checkout with this, at its top."},
        {"setup", "CMD", "Run this there before the build."},
        {"exe", "PATH", "Compare the bench programs that the builds leave (build/bench)."},
        {"lib-dir", "DIR", "Compare the shared libraries that the builds leave in this folder."},
        {"run", "CMD", "Compare this command, run at the top of each checkout."}},
       bisect_groups(),
       {"suite", "model", "cmd", "name", "build", "lib-dir", "layer"},
       bisect_unlisted(),
       0,
       2}};
}

}  // namespace bench
