// The lines that oneDNN's benchdnn prints with --mode=P.

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/parsing.hpp"
#include "harness/traces/dialect.hpp"
#include "harness/traces/dialects/samples.hpp"
#include "harness/traces/dialects/summaries.hpp"

namespace bench {
namespace {

using Columns = std::vector<std::string>;

bool is_measure(const std::string& column) {
  return std::ranges::any_of(std::array{"time%", "ops%", "freq%", "bw%", "bytes%", "clocks%"},
                             [&](const char* ending) { return column.ends_with(ending); });
}

// For a line that was pasted without its template. All the default ones end alike, and differ in
// the measures before that end and in whether they have the kernel.
Columns default_template(const Columns& fields) {
  const auto numbers = static_cast<size_t>(
      std::find_if_not(fields.rbegin(), fields.rend(), number_in) - fields.rbegin());
  const bool has_kernel = fields.size() - numbers >= 5;
  Columns columns =
      split(has_kernel ? "perf,%engine%,%impl%,%name%,%prb%" : "perf,%engine%,%name%,%prb%", ',');
  const Columns end =
      split(numbers >= 4 ? "%-time%,%-Gflops%,%0time%,%0Gflops%" : "%-time%,%0time%", ',');
  if (numbers < end.size()) return {};
  columns.insert(columns.end(), numbers - end.size(), "%Gops%");
  columns.insert(columns.end(), end.begin(), end.end());
  return columns;
}

// Its flags that say how to measure are no part of a problem.
Row problem_row(const std::string& text) {
  std::vector<std::string> words = words_of(text);
  std::erase_if(words, [](const std::string& word) {
    return is_one_of(word.substr(0, word.find('=')),
                     {"--mode", "--max-ms-per-prb", "--fix-times-per-prb", "--perf-template",
                      "--allow-enum-tags-only"});
  });
  const auto driver = std::ranges::find_if(words, [](const std::string& word) {
    return word.starts_with("--") && word.find('=') == std::string::npos;
  });
  return {.name = fmt::format("{}", fmt::join(words, " ")),
          .op = driver == words.end() ? "problem" : driver->substr(2)};
}

// A problem may hold commas, so the measures are counted from the line's end.
void add_problem(const Columns& columns, const Columns& fields, SampleTable& table) {
  const auto measures = static_cast<size_t>(
      std::find_if_not(columns.rbegin(), columns.rend(), is_measure) - columns.rbegin());
  if (columns.empty() || fields.size() < columns.size()) {
    table.info().is_cut_short = true;
    return;
  }
  auto time = std::ranges::find(columns, "%-time%");
  if (time == columns.end()) time = std::ranges::find(columns, "%0time%");
  if (time == columns.end()) fail("its template has neither %-time% nor %0time%");
  std::string kernel;
  std::string problem;
  for (size_t at = 1; at + measures < fields.size(); ++at) {
    const std::string& column = columns[std::min(at, columns.size() - measures - 1)];
    if (column == "%impl%") {
      kernel = fields[at];
    } else if (column != "%engine%" && column != "%name%") {
      problem += " " + fields[at];
    }
  }
  Row row = problem_row(problem);
  row.kernel = kernel;
  if (row.name.empty()) fail("its template names no problem. Add %prb% to --perf-template");
  const double ms = number_in(*(fields.end() - (columns.end() - time))).value_or(0);
  if (ms <= 0 || !table.add_aggregate(row, 1e6 * ms, 0))
    table.note_failure(row.name, "it has no time");
}

}  // namespace

std::optional<Case> read_benchdnn_text(const Lines& lines) {
  constexpr std::string_view kTemplate = "Output template:";
  SampleTable table("benchdnn", {.has_independent_rows = true});
  Columns columns;
  bool found = false;
  for (const std::string& line : lines) {
    if (line.starts_with(kTemplate)) columns = split(line.substr(kTemplate.size()), ',');
    if (!line.starts_with("perf,")) continue;
    const Columns fields = split(line, ',');
    if (columns.empty() && !fields[1].starts_with("cpu") && !fields[1].starts_with("gpu")) continue;
    add_problem(columns.empty() ? default_template(fields) : columns, fields, table);
    found = true;
  }
  return found ? std::optional(table.finish()) : std::nullopt;
}

}  // namespace bench
