#include "harness/cli/viewing.hpp"

#include <fmt/ranges.h>

#include "harness/cli/outputs.hpp"
#include "harness/gate/files.hpp"
#include "reports/chrome_trace.hpp"
#include "reports/html/report.hpp"

namespace bench {
namespace {

constexpr int64_t kMostIterations = 1'000'000'000;

template <typename Table>
std::string alternatives(const Table& table) {
  return fmt::format("{}", fmt::join(names_of(table), "|"));
}

}  // namespace

OptionGroup view_group() {
  return {"VIEW, how to show the times",
          {{"by", alternatives(kGroupings), "Give each of these a row (op)."},
           {"sort-by", alternatives(kSortKeys), "Sort the rows by this (their typical time)."},
           {"ascending", "", "Put the smallest first."},
           {"op", "NAME", "Show only this operator."},
           {"top", "N", "Show only the first N rows."},
           {"format", alternatives(result_formats()), "Print the result in this form (table)."},
           {"out", "FILE", "Save the result as JSON, with its samples."},
           {"trace", "FILE", "Write a Chrome trace, for Perfetto."},
           {"html", "FILE", "Write a page that works offline."},
           {"markdown", "FILE", "Write a summary in Markdown."}}};
}

OptionGroup trace_group() {
  return {"TRACE, how to read another profiler's file",
          {{"iterations", "N", "Say how many iterations it holds, if bench cannot tell."},
           {"skip", "N", "Leave out its first N iterations."},
           {"symbol", "FILE", "Take the layers' names from this MXNet symbol file."}}};
}

TraceOptions trace_options_from(const Arguments& args) {
  return {static_cast<size_t>(args.integer("iterations", 0, 1, kMostIterations)),
          static_cast<size_t>(args.integer("skip", 0, 0, kMostIterations)), args.text("symbol")};
}

std::vector<Samples> named_sides_from(const Invocation& call, const TraceOptions& options) {
  const std::vector<std::string> files = call.args.all("from");
  std::vector<Samples> sides = load_sides({files.begin(), files.end()}, options);
  name_sides(sides, call.args.text("name"));
  return sides;
}

ResultOutput::ResultOutput(const Invocation& call)
    : call_(call),
      format_(find_named(result_formats(), call.args.text("format", "table"), "--format")) {
  const Arguments& args = call.args;
  view.by = args.choice("by", kGroupings, Grouping::op);
  if (args.has("sort-by")) view.sort_by = args.choice("sort-by", kSortKeys, SortKey::total);
  view.ascending = args.has("ascending");
  view.op = args.text("op");
  if (args.has("top")) view.top = static_cast<size_t>(args.integer("top", 0, 1, kMostIterations));
  require_writable_outputs(args);
}

Verdict ResultOutput::deliver(const Result& result) const {
  for (const Case& each : result.cases) {
    for (const std::string& warning : each.info.warnings)
      call_.console.warn(each.info.id + ": " + warning);
  }
  write_outputs(call_, {{"out", [&] { return write_saved_result(result, view); }},
                        {"trace", [&] { return write_chrome_trace(result); }},
                        {"html", [&] { return write_html({}, result, view); }},
                        {"markdown", [&] { return write_result_markdown(result, view); }}});
  require_known_op(result, view.op);
  if (format_.write == nullptr) {
    call_.console.print(result_document(result, view));
  } else {
    call_.console.print(format_.write(result, view));
  }
  return Verdict::pass;
}

}  // namespace bench
