#include "base/parsing.hpp"
#include "harness/cli/judging.hpp"
#include "harness/cli/viewing.hpp"
#include "harness/gate/older_rows.hpp"
#include "harness/system/git.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

// --iterations may have a count for each side.
TraceOptions options_of_side(const Arguments& args, size_t side) {
  Strings texts = args.texts(names_of(trace_group().options));
  if (const auto counts = split(args.text("iterations"), ','); counts.size() == 2)
    texts["iterations"] = counts[side];
  return trace_options_from(Arguments(texts));
}

Verdict compare(const Invocation& call) {
  const Arguments& args = call.args;
  for (const std::string& operand : args.operands()) {
    if (!exists(Path(operand)) && operand != "-" && Git().commit_of(operand))
      fail("there is no file '{}'. To compare revisions, run: bench ab {}", operand,
           shell_line(args.operands()));
  }
  // Its tables are what it is for.
  const ComparisonOutput output(call, true);
  const JudgeOptions options = judge_options_from(call, "");
  std::array sides = load_alike({args.operands()[0], args.operands()[1]},
                                {options_of_side(args, 0), options_of_side(args, 1)});
  for (std::vector<Samples>& side : sides) {
    if (args.has("name")) name_sides(side, args.text("name"));
  }
  Comparison comparison = judge_saved_runs(call, [&](const PolicyOf& policy_of) {
    return compare_sides(std::move(sides[0]), std::move(sides[1]), policy_of);
  });
  const std::string words = "compare " + shell_line(args.operands()) +
                            args.repeat(names_of(trace_group().options)) +
                            args.repeat({"suite", "name", "across-machines"});
  if (comparison.cases.size() == 1) note_reproduction(comparison.cases[0], words, options);
  return output.deliver(std::move(comparison));
}

}  // namespace

Command compare_command() {
  return {
      "compare",
      "BASE HEAD [TRACE] [JUDGE]",
      "Judge saved results or traces. Each side is a file, or a folder of repeated runs; one run "
      "a side can rank the rows but proves little. --iterations 10,3 gives each side its own.",
      "before/ after/",
      compare,
      {{"suite", "FILE", "Take the limits and the waivers from this suite."},
       {"name", "NAME", "Name the case that the runs are of, for a suite of several."},
       {"across-machines", "",
        "Give a verdict although the sides ran on different kinds of machine."}},
      {trace_group(), judge_group()},
      {"threshold", "iterations", "skip", "html"},
      {"budget", "verbose"},
      2,
      2};
}

}  // namespace bench
