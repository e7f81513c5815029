#include "harness/cli/judging.hpp"

#include "harness/cli/cases.hpp"
#include "harness/cli/outputs.hpp"
#include "harness/system/program.hpp"
#include "reports/comparison_document.hpp"
#include "reports/explanations.hpp"
#include "reports/html/report.hpp"
#include "reports/wording.hpp"

namespace bench {

OptionGroup judge_group() {
  return {"JUDGE",
          {{"threshold", "PERCENT", "3"},
           {"op-threshold", "PERCENT", "5"},
           {"layer-threshold", "PERCENT", "10"},
           {"strict", "", "1, 2 and 3"},
           {"setup-threshold", "PERCENT"},
           {"memory-threshold", "PERCENT"},
           {"budget", "SECONDS", "120"},
           {"fail-on", "total|op|layer", "layer"},
           {"layer", "NAME", "it alone decides"},
           {"on-inconclusive", "fail|warn"},
           {"on-different-outputs", "fail|warn"},
           {"format", "table|json|markdown"},
           {"out", "FILE"},
           {"html", "FILE"},
           {"markdown", "FILE"},
           {"junit", "FILE"}}};
}

OptionGroup side_group() {
  const auto repeated = Option::Count::repeated;
  return {"SIDES",
          {{"base", "'FLAGS'"},
           {"base-exe", "PATH"},
           {"base-env", "K=V", "", repeated},
           {"base-cmd", "CMD"},
           {"base-dir", "DIR", "its models and commands"},
           {"head", "'FLAGS'"},
           {"head-exe", "PATH"},
           {"head-env", "K=V", "", repeated},
           {"head-cmd", "CMD"},
           {"head-dir", "DIR"}}};
}

Strings judge_settings(const Arguments& args) {
  return args.texts(names_of(judge_group().options));
}

JudgeOptions judge_options_from(const Invocation& call, const std::string& id) {
  JudgeOptions options{.id = id, .progress = call.console.progress()};
  options.apply(judge_settings(call.args));
  return options;
}

Verdict counted_verdict(const Comparison& comparison, bool inconclusive_fails) {
  const Verdict verdict = comparison.verdict();
  return verdict == Verdict::inconclusive && !inconclusive_fails ? Verdict::pass : verdict;
}

std::string own_command(const std::string& words) {
  Strings variables = process_variables();
  Strings kept = steering_settings(variables);
  for (const char* name :
       {"LD_LIBRARY_PATH", "LD_PRELOAD", "PYTHONPATH", "BENCH_STORE", "BENCH_RUNTIME"})
    kept.insert(variables.extract(name));
  std::string line;
  for (const auto& [name, value] : kept) line += fmt::format("{}={} ", name, shell_quoted(value));
  return line + shell_quoted(program_invocation_name) + " " + words;
}

void note_reproduction(Outcome& result, const std::string& words, const JudgeOptions& options) {
  if (result.verdict != Verdict::regression) return;
  const auto slower = failing(result.diff.layers);
  // A name that a report cannot show as it is could not be pasted.
  const std::string layer =
      slower.empty() || printable(slower[0]->name) != slower[0]->name ? "" : slower[0]->name;
  result.reproduce = own_command(words);
  for (const auto& [name, value] : options.settings_for(layer))
    result.reproduce += " " + (value.empty() ? "--" + name : shell_flag(name, value));
  if (!layer.empty()) result.reproduce += " " + shell_flag("layer", layer);
}

ComparisonOutput::ComparisonOutput(const Invocation& call)
    : call_(call),
      format_(call.args.text("format", "table")),
      inconclusive_fails_(call.args.choice("on-inconclusive", kFailOrWarn, true)) {
  const std::vector<std::string> formats = {"table", "json", "markdown"};
  if (std::ranges::count(formats, format_) == 0) fail_unknown("--format", format_, formats);
  require_writable_outputs(call.args);
}

Verdict ComparisonOutput::deliver(Comparison comparison) const {
  comparison.shard = shard_from(call_.args);
  Console& console = call_.console;
  write_outputs(call_,
                {{"out", [&] { return write_comparison_json(comparison, RawSamples::with); }},
                 {"html", [&] { return write_html(comparison, {}, {}); }},
                 {"junit", [&] { return write_junit(comparison); }},
                 {"markdown", [&] { return write_comparison_markdown(comparison); }}});
  if (format_ == "table") {
    console.print(comparison_document(comparison, kRowsOnTerminal));
  } else {
    console.print(format_ == "json" ? write_comparison_json(comparison, RawSamples::without)
                                    : write_comparison_markdown(comparison));
  }
  for (const Outcome& each : comparison.cases) {
    if (format_ != "table") {
      for (const std::string& warning : warning_texts(each)) console.warn(each.id + ": " + warning);
    }
    if (each.verdict == Verdict::error) console.error(each.id + ": " + reason_text(each.reason));
    if (each.verdict == Verdict::inconclusive && !inconclusive_fails_)
      console.warn(each.id + " has no verdict.");
  }
  return counted_verdict(comparison, inconclusive_fails_);
}

}  // namespace bench
