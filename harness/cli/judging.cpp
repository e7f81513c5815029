#include "harness/cli/judging.hpp"

#include <fmt/ranges.h>

#include <cstdlib>
#include <set>

#include "base/mask.hpp"
#include "harness/cli/cases.hpp"
#include "harness/cli/outputs.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "harness/system/program.hpp"
#include "reports/comparison_document.hpp"
#include "reports/explanations.hpp"
#include "reports/html/report.hpp"
#include "reports/summary.hpp"
#include "reports/wording.hpp"

namespace bench {

OptionGroup judge_group() {
  OptionGroup group{"JUDGE, what fails", {}};
  for (const JudgeOption& option : judge_options())
    group.options.push_back(
        {std::string(option.name), std::string(option.placeholder), std::string(option.help)});
  group.options.push_back(
      {"on-inconclusive", "fail|warn", "Say whether a case without a verdict fails (fail)."});
  for (Option option : report_options()) {
    option.section = "JUDGE, the reports";
    group.options.push_back(std::move(option));
  }
  return group;
}

std::vector<Option> report_options() {
  return {{"format", "table|json|markdown", "Print the report in this form (table)."},
          {"verbose", "", "Also give the tables of rows, the method and the limits."},
          {"out", "FILE", "Save the comparison as JSON, with its samples."},
          {"html", "FILE", "Write a page that works offline."},
          {"markdown", "FILE", "Write a summary for a pull request or a CI job."},
          {"junit", "FILE", "Write the verdicts as JUnit tests."}};
}

OptionGroup side_group() {
  OptionGroup group{"What differs between the sides", {}};
  for (const std::string side : {"base", "head"}) {
    const auto help = [&](const char* what) { return fmt::format("Give the {} {}.", side, what); };
    group.options.insert(
        group.options.end(),
        {{side, "'FLAGS'", help("these CASE flags")},
         {side + "-cmd", "CMD", help("this command to run")},
         {side + "-env", "K=V", help("this variable. It may be repeated"), Option::Count::repeated},
         {side + "-dir", "DIR", help("this folder of its own models and programs")},
         {side + "-exe", "PATH", help("this build of bench")}});
  }
  return group;
}

std::string judge_flags(const Arguments& args) { return args.repeat(names_of(judge_options())); }

Strings judge_settings(const Arguments& args) {
  return args.texts(names_of(judge_group().options));
}

JudgeOptions judge_options_from(const Invocation& call, const std::string& id) {
  JudgeOptions options{.id = id, .progress = call.console.progress()};
  options.apply(judge_settings(call.args));
  return options;
}

Comparison judge_saved_runs(const Invocation& call,
                            const std::function<Comparison(const PolicyOf&)>& judge) {
  const Arguments& args = call.args;
  const JobRequest request{
      .suite = args.has("suite") ? read_suite(args.text("suite")) : Suite{{SuiteEntry()}, {}},
      .judge_settings = judge_settings(args)};
  std::vector<Job> jobs;
  Comparison comparison = judge([&](const std::string& id) {
    Job& job = jobs.emplace_back(job_of_saved_runs(request, id));
    for (const std::string& note : job.notes) call.console.warn(note);
    job.options.policy.across_machines = args.has("across-machines");
    return job.options.policy;
  });
  warn_of_idle_patterns(jobs, comparison);
  return comparison;
}

std::string own_command(const std::string& words, const Outcome& result,
                        const std::vector<std::string>& more_variables) {
  Strings variables = process_variables();
  Strings kept = steering_settings(variables);
  for (const char* name : {"LD_LIBRARY_PATH", "LD_PRELOAD", "PYTHONPATH", "BENCH_STORE"})
    kept.insert(variables.extract(name));
  for (const Runtime& runtime : runtimes())
    kept.insert(variables.extract(std::string(runtime.variable)));
  for (const std::string& name : more_variables) kept.insert(variables.extract(name));
  for (const Samples* side : {&result.evidence.base, &result.evidence.head}) {
    for (const auto& setting : side->info.environment.settings)
      kept.insert(variables.extract(setting.first));
  }
  std::string line;
  for (const auto& [name, value] : kept) line += fmt::format("{}={} ", name, shell_quoted(value));
  const ProcessMask mask;
  line = mask->pasteable(line);
  // A value that was typed is in no variable yet. The command could pass with an empty one, and
  // also if both sides inherited the variable that the user then sets.
  std::set<std::string> to_be_set;
  for (const NamedPart& part : mask->find(words, Mask::Text::command)) {
    if (std::getenv(part.name.c_str()) == nullptr) to_be_set.insert(part.name);
  }
  if (!to_be_set.empty())
    line = fmt::format(R"(: "${{{}:?}}" && {}env -u {} )", fmt::join(to_be_set, R"(:?}" "${)"),
                       line, fmt::join(to_be_set, " -u "));
  return line + shell_quoted(program_invocation_name) + " " + mask->pasteable(words);
}

void note_reproduction(Outcome& result, const std::string& words, const JudgeOptions& options,
                       const std::vector<std::string>& more_variables) {
  if (result.verdict != Verdict::regression) return;
  const auto slower = failing(result.diff.layers);
  // A name that a report cannot show as it is could not be pasted.
  const bool names_layer = !slower.empty() && printable(slower[0]->name) == slower[0]->name &&
                           !slower[0]->exceeds_limit && result.diff.layers.size() > 1;
  const std::string layer = names_layer ? slower[0]->name : "";
  result.reproduce = own_command(words, result, more_variables);
  JudgeOptions own = options;
  // A benchmark has the total's limit, unless it is judged alone.
  if (result.evidence.head.info.traits.has_independent_rows && options.policy.only_layer.empty())
    own.policy.thresholds[static_cast<size_t>(Level::layer)].reset();
  for (const auto& [name, value] : own.settings_for(layer))
    result.reproduce += " " + (value.empty() ? "--" + name : shell_flag(name, value));
  if (!layer.empty()) result.reproduce += " " + shell_flag("layer", layer);
}

Document report_of(const Comparison& comparison, bool is_verbose) {
  return is_verbose ? comparison_document(comparison, kRowsOnTerminal)
                    : summary_document(comparison);
}

ComparisonOutput::ComparisonOutput(const Invocation& call, bool is_verbose)
    : call_(call),
      is_verbose_(is_verbose || call.args.has("verbose")),
      format_(call.args.text("format", "table")),
      tolerated_(call.args.choice("on-inconclusive", kOnInconclusive, Tolerated::none)) {
  const std::vector<std::string> formats = {"table", "json", "markdown"};
  if (std::ranges::count(formats, format_) == 0) fail_unknown("--format", format_, formats);
  require_writable_outputs(call.args);
}

Verdict ComparisonOutput::deliver(Comparison comparison) const {
  comparison.shard = shard_from(call_.args);
  Console& console = call_.console;
  const auto markdown = [&] {
    return is_verbose_ ? write_comparison_markdown(comparison) : write_summary_markdown(comparison);
  };
  write_outputs(call_,
                {{"out", [&] { return write_comparison_json(comparison, RawSamples::with); }},
                 {"html", [&] { return write_html(comparison, {}, {}); }},
                 {"junit", [&] { return write_junit(comparison); }},
                 {"markdown", markdown}});
  if (format_ == "table") {
    console.print(report_of(comparison, is_verbose_));
  } else {
    console.print(format_ == "json" ? write_comparison_json(comparison, RawSamples::without)
                                    : markdown());
  }
  for (const Outcome& each : comparison.cases) {
    if (format_ != "table") {
      for (const std::string& warning : warning_texts(each)) console.warn(each.id + ": " + warning);
    }
    if (const std::string text = each.id + ": " + reason_text(each.reason);
        each.verdict == Verdict::error)
      console.error(format_ == "table" ? first_line(text) : text);
    if (each.verdict == Verdict::inconclusive && tolerated_ != Tolerated::none)
      console.warn(each.id + " has no verdict.");
  }
  return comparison.verdict(tolerated_);
}

}  // namespace bench
