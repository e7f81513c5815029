#include "reports/html/report.hpp"
#include "baselines/formats/comparison_file.hpp"
#include "harness/cli/judging.hpp"
#include "harness/cli/outputs.hpp"
#include "harness/cli/viewing.hpp"
#include "harness/gate/merging.hpp"
#include "reports/comparison_document.hpp"

namespace bench {
namespace {

std::string markdown_of(const Merged& merged, const View& view) {
  const auto& [comparison, result, warnings] = merged;
  if (result.cases.empty()) return write_comparison_markdown(comparison);
  const std::string verdicts =
      comparison.cases.empty() ? ""
                               : write_comparison_markdown(comparison, kMostMarkdown / 2) + "\n";
  return verdicts + write_result_markdown(result, view, kMostMarkdown - verdicts.size());
}

Verdict report(const Invocation& call) {
  const Arguments& args = call.args;
  require_writable_outputs(args);
  const View view{.iteration = static_cast<size_t>(args.integer("iteration", 0, 1, 1'000'000'000))};
  const Tolerated tolerated = args.choice("on-inconclusive", kOnInconclusive, Tolerated::none);
  const Merged merged =
      merge_files({args.operands().begin(), args.operands().end()}, trace_options_from(args));
  const Comparison& comparison = merged.comparison;
  if (comparison.cases.empty() && (args.has("check") || args.has("junit"))) {
    fail("these files hold no verdict. Save one with `bench gate --out FILE`.");
  }
  if (args.has("out") && !comparison.cases.empty() && !merged.result.cases.empty()) {
    fail("--out holds either verdicts or times, and '{}' would be lost among these times.",
         comparison.cases[0].id);
  }
  for (const Case& each : merged.result.cases) {
    for (const std::string& warning : each.info.warnings)
      call.console.warn(each.info.id + ": " + warning);
  }
  for (const std::string& warning : merged.warnings) call.console.warn(warning);
  write_outputs(call, {{"html", [&] { return write_html(comparison, merged.result, view); }},
                       {"markdown", [&] { return markdown_of(merged, view); }},
                       {"junit", [&] { return write_junit(comparison); }},
                       {"out", [&] {
                          return merged.result.cases.empty()
                                     ? write_comparison_json(comparison, RawSamples::with)
                                     : write_saved_result(merged.result, view);
                        }}});
  if (!comparison.cases.empty())
    call.console.print(comparison_document(comparison, kRowsOnTerminal));
  if (!args.has("html") && !args.has("markdown"))
    call.console.print(result_document(merged.result, view));
  return args.has("check") ? comparison.verdict(tolerated) : Verdict::pass;
}

}  // namespace

Command report_command() {
  return {"report",
          "FILE... [TRACE]",
          "Make reports from saved results, comparisons and traces. It merges the files of shards, "
          "and names any that is missing.",
          "shard-*.json --html report.html --check",
          report,
          {{"html", "FILE", "Write one page that works offline."},
           {"markdown", "FILE", "Write a summary for a pull request or a CI job."},
           {"junit", "FILE", "Write the verdicts as JUnit tests."},
           {"out", "FILE", "Save the merged JSON."},
           {"iteration", "N", "Open the timeline on this iteration (a typical one)."},
           {"check", "", "Exit with the joint verdict."},
           {"on-inconclusive", "fail|warn",
            "Say whether a case without a verdict fails --check (fail)."}},
          {trace_group()},
          {},
          {},
          1,
          SIZE_MAX};
}

}  // namespace bench
