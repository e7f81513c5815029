#include "harness/cli/cases.hpp"

#include <fmt/ranges.h>

#include <cstdlib>
#include <ranges>

#include "base/mask.hpp"
#include "harness/cli/judging.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "harness/system/program.hpp"
#include "harness/system/provenance.hpp"
#include "harness/traces/dialect.hpp"
#include "ops/benchdnn/batch_file.hpp"
#include "reports/baseline_document.hpp"
#include "reports/explanations.hpp"
#include "reports/wording.hpp"

namespace bench {

namespace {

// A case for each problem. The command line's options come before the file's.
Suite suite_of_problems(const Arguments& args) {
  args.forbid({"net", "model", "cmd", "problem", "name", "shape", "suite"}, "--batch-file");
  const BatchFile file = read_batch_file(args.text("batch-file"));
  Suite suite;
  std::set<Strings> seen;
  for (const BatchProblem& problem : file.problems) {
    Strings options = case_texts(args);
    options["problem"] = problem.descriptor;
    if (problem.batch > 0) options.emplace("batch", std::to_string(problem.batch));
    if (!problem.precision.empty()) options.emplace("dtype", problem.precision);
    if (seen.insert(options).second)
      suite.entries.push_back(
          {.place = args.text("batch-file"), .case_options = options, .may_be_skipped = true});
  }
  if (suite.entries.empty())
    fail(
        "'{}' has no problem that bench can run{}{}. It takes the forward problems of benchdnn's "
        "conv, deconv, ip, matmul and pool.",
        args.text("batch-file"), file.left_out.empty() ? "" : ", only some with ",
        fmt::join(file.left_out | std::views::keys, ", "));
  return suite;
}

std::vector<std::string> batch_file_notes(const Arguments& args) {
  if (!args.has("batch-file")) return {};
  const BatchFile file = read_batch_file(args.text("batch-file"));
  std::vector<std::string> notes;
  notes.reserve(file.left_out.size());
  for (const auto& [option, count] : file.left_out)
    notes.push_back(
        fmt::format("the batch file has {} with {}, which bench cannot run and leaves out.",
                    counted(count, "problem"), option));
  if (!file.ignored.empty())
    notes.push_back(fmt::format("bench runs the batch file's problems without its options {}.",
                                fmt::join(file.ignored, ", ")));
  return notes;
}

void keep_cases_named(const std::string& name, Suite& suite) {
  std::vector<SuiteEntry> kept;
  std::vector<std::string> names;
  for (SuiteEntry& entry : suite.entries) {
    for (const CaseSpec& spec : expand_sweeps(entry.case_options)) {
      if (names.emplace_back(name_in(spec.id())) != name) continue;
      if (spec.has("net")) entry.case_options["net"] = spec.text("net");
      kept.push_back(entry);
      break;
    }
  }
  if (kept.empty()) fail_unknown("case", name, names);
  suite.entries = std::move(kept);
}

// The command line's options come before the suite's. Without a suite they are its one entry.
Suite suite_from(const Arguments& args) {
  if (args.has("batch-file")) return suite_of_problems(args);
  if (!args.has("suite")) {
    Strings options = case_texts(args);
    // Only a baseline needs a name.
    if (options.contains("cmd") && !args.operands().empty()) options.emplace("name", "command");
    if (args.has("head-cmd"))
      options.insert({{"name", "commands"}, {"cmd", args.text("head-cmd")}});
    return {{{.case_options = options}}, {}};
  }
  args.forbid({"net", "model", "cmd", "problem", "shape"}, "--suite");
  Suite suite = read_suite(args.text("suite"));
  Strings overrides = case_texts(args);
  if (overrides.erase("name") > 0) keep_cases_named(args.text("name"), suite);
  for (SuiteEntry& entry : suite.entries) {
    for (const auto& [option, text] : overrides) {
      // A runtime is meant for those of the suite's cases that have one.
      if (option != "runtime" ||
          runtime_of(expand_sweeps(entry.case_options).at(0)).takes("backend"))
        entry.case_options[option] = text;
    }
  }
  if (args.has("waivers")) keep_added_waivers(suite, read_suite(args.text("waivers")));
  return suite;
}

// Names the runtimes that take the option; empty if all do.
std::string section_of(std::string_view option) {
  std::vector<std::string_view> titles;
  for (const Runtime& runtime : runtimes()) {
    if (runtime.takes(option)) titles.insert(titles.begin(), runtime.title);
  }
  if (titles.size() == runtimes().size()) return "";
  const std::string_view last = titles.back();
  titles.pop_back();
  return fmt::format("CASE, for {}{}{}", fmt::join(titles, ", "), titles.empty() ? "" : " and ",
                     last);
}

std::string backend_choices() {
  std::vector<std::string> names = names_of(built_in_registry().backends);
  for (const Runtime& runtime : runtimes()) {
    if (!runtime.backend.empty()) names.emplace_back(runtime.backend);
  }
  return fmt::format("{}", fmt::join(names, "|"));
}

}  // namespace

OptionGroup case_group() {
  OptionGroup group{"CASE, on every runtime", {}};
  for (const CaseOption& option : case_options()) {
    const bool repeats = option.placeholder.ends_with(",...") || option.is_pairs;
    group.options.push_back(
        {std::string(option.name),
         option.name == "backend" ? backend_choices() : std::string(option.placeholder),
         std::string(option.help), repeats ? Option::Count::repeated : Option::Count::once,
         section_of(option.name)});
  }
  group.options.insert(group.options.end(),
                       {{"suite", "FILE",
                         "Take the cases, and their limits, from this suite (bench.json). --name "
                         "picks some of them."},
                        {"shard", "I/N", "Take only the Ith of N shares of the cases."},
                        {"batch-file", "FILE", "Take each problem in this benchdnn file as a case.",
                         Option::Count::once, section_of("problem")}});
  std::ranges::stable_partition(group.options,
                                [](const Option& option) { return option.section.empty(); });
  return group;
}

std::string suite_flags(const Path& suite, const std::string& id) {
  return shell_flag("suite", proximate(suite).string()) + " " + shell_flag("name", name_in(id));
}

std::string flags_of_case(const Arguments& args, const std::string& id) {
  std::vector<std::string> others = case_flag_names();
  std::erase(others, "shard");
  if (args.text("suite") == kDefaultSuite) std::erase(others, "suite");
  return " " + shell_flag("name", name_in(id)) + args.repeat(others);
}

std::vector<std::string> rarer_case_flags() {
  std::vector<std::string> names = names_of(case_group().options);
  std::erase_if(names, [](const std::string& name) {
    return is_one_of(name, {"suite", "name", "net", "model"});
  });
  return names;
}

std::vector<std::string> flags_beyond_the_engine() {
  std::vector<std::string> names = names_of(case_options());
  std::erase_if(names, [](const std::string& name) { return runtime_of(CaseSpec()).takes(name); });
  return names;
}

Option store_option() {
  return {"store", "DIR", "Keep the baselines here ($BENCH_STORE, or else baselines/store)."};
}

Store store_from(const Invocation& call) {
  const char* variable = std::getenv("BENCH_STORE");
  const std::string root =
      call.args.text("store", variable != nullptr && *variable != 0 ? variable : "baselines/store");
  if (root.empty()) fail("--store needs a folder.");
  return Store(root, [&console = call.console](const Store::Cleaning& cleaning) {
    console.warn(cleaning_text(cleaning));
  });
}

std::string reason_from(const Arguments& args) {
  const std::string reason = args.text("reason");
  const std::vector<NamedPart> parts = the_mask()->find(reason, Mask::Text::message);
  // As with --reason "$TITLE", which asks for that sentence to be shown.
  const bool is_one_sentence =
      parts.size() == 1 && parts[0].size == reason.size() && reason.find(' ') != std::string::npos;
  return is_one_sentence ? reason : masked_message(reason);
}

Strings case_texts(const Arguments& args) { return args.texts(names_of(case_options())); }

std::vector<std::string> case_flag_names() {
  std::vector<std::string> names = names_of(case_group().options);
  std::erase(names, "name");
  return names;
}

std::optional<Shard> shard_from(const Arguments& args) {
  if (!args.has("shard")) return std::nullopt;
  Shard shard = parse_shard(args.text("shard"));
  shard.commit = current_commit();
  shard.suite = digest_of(suite_from(args));
  shard.run = current_run();
  return shard;
}

bool means_default_suite(const std::string& command, const Arguments& args) {
  if (!args.texts({"net", "model", "cmd", "problem", "batch-file", "suite", "from", "base-cmd",
                   "head-cmd"})
           .empty() ||
      !exists(Path(kDefaultSuite)))
    return false;
  if (command == "ab") return !args.operands().empty() || args.texts({"base", "head"}).empty();
  if (is_one_of(command, {"run", "gate", "selftest", "baseline update", "baseline restore"}))
    return true;
  // These work on a store, which may hold cases that no suite has.
  if (!command.starts_with("baseline ") && command != "history") return false;
  if (!args.has("name"))
    return case_texts(args).empty() && is_one_of(command, {"baseline pin", "baseline rollback"});
  return case_texts(args).size() == 1 && std::ranges::count(case_ids(read_suite(kDefaultSuite), {}),
                                                            args.text("name"), name_in) > 0;
}

std::vector<std::string> named_ids(const Arguments& args) {
  const Suite suite = suite_from(args);
  if (args.has("shard") && case_ids(suite, {}).empty())
    fail("--shard needs cases to share out, as from --suite.");
  return case_ids(suite, shard_from(args).value_or(Shard()));
}

std::vector<Job> jobs_from(const Invocation& call, const ResourceNeeds& needs, Check check) {
  const Arguments& args = call.args;
  if (args.has("waivers") && !args.has("suite")) fail("--waivers needs --suite.");
  const JobRequest request{suite_from(args),
                           args.has("suite") || args.has("batch-file"),
                           shard_from(args).value_or(Shard()),
                           judge_settings(args),
                           call.console.progress(),
                           [&](const std::string& warning) { call.console.warn(warning); }};
  std::vector<Job> jobs = plan_jobs(request, call.registry, needs, check);
  for (const std::string& note : batch_file_notes(args)) {
    call.console.warn(note);
    if (!jobs.empty()) jobs[0].notes.push_back(note);
  }
  const bool logs_storage = args.has("log-storage") ||
                            process_variables()["MXNET_INFER_STORAGE_TYPE_VERBOSE_LOGGING"] == "1";
  for (const Job& job : jobs) {
    if (job.refusal.kind == Reason::Kind::unsupported)
      call.console.note(fmt::format("skipped {}: {}", job.options.id, reason_text(job.refusal)));
    if (logs_storage && check != Check::none && !job.refusal && runtime_of(job.spec).builds_graph)
      call.console.log(storage_log(job.spec, call.registry));
  }
  return jobs;
}

Verdict for_each_job(const std::vector<Job>& jobs, Console& console,
                     const std::function<Verdict(const Job&)>& work,
                     const std::function<void(const Outcome&)>& ended) {
  const auto tell = [&](const Outcome& each) {
    if (ended) ended(each);
    if (each.verdict == Verdict::error)
      console.error((jobs.size() == 1 ? "" : each.id + ": ") + reason_text(each.reason));
  };
  const Comparison all = run_jobs(
      jobs, [&](const Job& job) { return std::vector<Outcome>{{job.options.id, work(job)}}; },
      tell);
  return all.cases.empty() ? Verdict::pass : all.verdict();
}

}  // namespace bench
