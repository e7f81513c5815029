#include "harness/cli/command.hpp"
#include "harness/traces/reader.hpp"
#include "reports/mxprofileparser.hpp"

namespace bench {
namespace {

Verdict parse_trace(const Invocation& call) {
  const Arguments& args = call.args;
  const int64_t iterations = args.integer("iterations", 0, 0, 1'000'000'000);
  if (!args.operands().empty()) args.forbid({"file"}, "a second file");
  const Path file =
      args.text("file", args.operands().empty() ? "profile.json" : args.operands()[0]);
  const Result result = load_result(file, {.totals_only = true});
  for (const Case& each : result.cases) {
    for (const std::string& warning : each.info.warnings) call.console.warn(warning);
  }
  call.console.print(write_mxprofileparser(result, args.text("op", "all"), iterations));
  return Verdict::pass;
}

}  // namespace

Command parse_command() {
  return {"parse",
          "[--file FILE] [--op NAME] [--iterations N]",
          "Total a trace's operators, with mxProfileParser's flags and layout.",
          "--file profile.json --iterations 15",
          parse_trace,
          {{"file", "FILE", "Read this trace, or - for standard input (profile.json)."},
           {"op", "NAME", "Show only operators whose name contains this (all)."},
           {"iterations", "N", "Say how many the trace holds, to get figures for one iteration."}},
          {},
          {},
          {},
          0,
          1};
}

}  // namespace bench
