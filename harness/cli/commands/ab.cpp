#include "base/mask.hpp"
#include "harness/cli/cases.hpp"
#include "harness/cli/judging.hpp"
#include "harness/cli/viewing.hpp"
#include "harness/gate/configurations.hpp"
#include "harness/gate/proposal.hpp"
#include "harness/gate/waiver_advice.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "harness/system/program.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

// `side` is "base" or "head".
Configuration side_options_from(const Arguments& args, const std::string& side) {
  const Arguments own(shell_words(args.text(side)), case_group().options);
  if (!own.operands().empty() || own.has("suite") || own.has("batch-file") || own.has("shard"))
    fail("--{} takes the CASE flags of one case, such as '--threads 2'.", side);
  for (const char* flag : {"-exe", "-dir"}) {
    if (args.has(side + flag) && args.text(side + flag).empty())
      fail("--{}{} needs a path.", side, flag);
  }
  Configuration options{
      side, case_texts(own), args.text(side + "-exe"), {}, args.text(side + "-dir")};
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

Comparison compare_workers(const Invocation& call, const Configurations& sides) {
  const Arguments& args = call.args;
  args.forbid(names_of(trace_group().options), "workers, which measure until they are sure");
  // A side's flags may complete or mend the common ones, and another program may know more
  // networks.
  const bool sides_differ =
      args.has("base") || args.has("head") || args.has("base-exe") || args.has("base-dir");
  const std::vector<Job> jobs =
      jobs_from(call, {.copies = 2}, sides_differ ? Check::none : Check::every_case);

  // Refuses a bad side before anything is measured.
  for (const Job& job : jobs) {
    if (!args.has("suite") && !job.refusal) sides.workers_for(job.spec);
  }

  const auto compare = [&](const Job& job, const Configurations& own) {
    std::vector<Outcome> outcomes = own.compare(job);
    for (Outcome& each : outcomes) {
      note_reproduction(each, words_for(job.spec, own, args), job.options,
                        own.redirected_variables());
      if (args.has("waivers")) each.waiver = suggested_waiver(each);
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

Comparison compare_commands(const Invocation& call, const Configurations& sides) {
  const Arguments& args = call.args;
  if (!args.has("base-cmd") || !args.has("head-cmd")) fail("give both --base-cmd and --head-cmd.");
  std::vector<std::string> others = case_flag_names();
  std::erase(others, "threads");
  std::erase(others, "concurrency");
  others.insert(others.end(), {"base", "head", "base-exe", "head-exe", "waivers"});
  args.forbid(others, "--base-cmd");
  const std::vector<CaseSpec> specs = expand_sweeps(case_texts(args));
  if (specs.size() != 1) fail("--base-cmd takes one number of --threads, and one --concurrency.");
  require_cores(specs[0]);
  const JudgeOptions options = judge_options_from(call, args.text("name", "commands"));
  const TraceOptions trace_options = trace_options_from(args);
  Comparison comparison = run_jobs({{specs[0], options}}, [&](const Job& job) {
    return sides.compare_commands({args.text("base-cmd"), args.text("head-cmd")}, job.spec,
                                  trace_options, job.options);
  });
  for (Outcome& each : comparison.cases)
    note_reproduction(each,
                      "ab" +
                          args.repeat({"base-cmd", "head-cmd", "base-env", "head-env", "base-dir",
                                       "head-dir", "threads", "concurrency"}) +
                          args.repeat(names_of(trace_group().options)),
                      options);
  return comparison;
}

Verdict ab(const Invocation& call) {
  const ComparisonOutput output(call);
  const bool commands = call.args.has("base-cmd") || call.args.has("head-cmd");
  // The base's values get their variables' own names in the mask.
  const Configuration base = side_options_from(call.args, "base");
  const Configurations sides(base, side_options_from(call.args, "head"), call.registry);
  return output.deliver(commands ? compare_commands(call, sides) : compare_workers(call, sides));
}

}  // namespace

Command ab_command() {
  return {"ab",
          "(CASE | --base-cmd CMD --head-cmd CMD [TRACE]) [JUDGE]",
          "Run two configurations in turns and judge the head against the base. A side may have "
          "its own CASE flags, program and variables. A command is timed whole, unless it serves "
          "turns or writes a trace to $BENCH_TRACE.",
          "--net resnet --head-env ONEDNN_MAX_CPU_ISA=SSE41",
          ab,
          {{"waivers", "FILE", "Take this suite as a proposed change to --suite."}},
          {side_group(), case_group(), judge_group(), trace_group()},
          {"net", "model", "backend", "base", "head", "base-cmd", "head-cmd", "threshold", "strict",
           "html"},
          {"waivers"}};
}

}  // namespace bench
