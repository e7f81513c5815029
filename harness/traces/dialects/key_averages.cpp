// The table that PyTorch prints for `profile.key_averages().table()`.

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cmath>

#include "harness/traces/dialects/samples.hpp"
#include "harness/traces/dialects/summaries.hpp"

namespace bench {
namespace {

// Its cells have single spaces inside them, and more between them.
std::vector<std::string> padded_cells(const std::string& line) {
  std::vector<std::string> cells;
  boost::iter_split(cells, line, boost::first_finder("  "));
  for (std::string& cell : cells) boost::trim(cell);
  std::erase(cells, "");
  return cells;
}

std::optional<double> printed_nanoseconds(const std::string& cell) {
  for (const auto& [unit, ns] : {std::pair("us", 1e3), std::pair("ms", 1e6), std::pair("s", 1e9)}) {
    if (!cell.ends_with(unit)) continue;
    const std::optional<double> number = number_in(boost::erase_last_copy(cell, unit));
    return number ? std::optional(*number * ns) : std::nullopt;
  }
  return std::nullopt;
}

struct PrintedProfile {
  // By operator, in the table's order. A table by shapes or by stacks has several lines for one.
  std::vector<std::pair<std::string, double>> self_times{};
  double steps = 1;
  std::optional<double> total{};

  void add(const std::vector<std::string>& titles, const std::vector<std::string>& cells) {
    const auto cell = [&](std::initializer_list<std::string> names) {
      const auto at =
          static_cast<size_t>(std::ranges::find_first_of(titles, names) - titles.begin());
      return at < cells.size() ? cells[at] : "";
    };
    const std::optional<double> time = printed_nanoseconds(cell({"Self CPU", "Self CPU total"}));
    if (!time) return;
    if (cells[0] == "ProfilerStep*")
      steps = std::max(steps, number_in(cell({"# of Calls", "Number of Calls"})).value_or(1));
    const auto known =
        std::ranges::find(self_times, cells[0], &std::pair<std::string, double>::first);
    (known == self_times.end() ? self_times.emplace_back(cells[0], 0) : *known).second += *time;
  }
};

}  // namespace

std::optional<Case> read_key_averages_text(const Lines& lines) {
  constexpr std::string_view kTotal = "Self CPU time total: ";
  PrintedProfile profile;
  std::vector<std::string> titles;
  for (const std::string& line : lines) {
    if (line.starts_with("Name ") && line.find("Self CPU") != std::string::npos) {
      if (!titles.empty()) throw SeveralRuns("several tables of PyTorch's profiler");
      titles = padded_cells(line);
    } else if (line.starts_with(kTotal)) {
      profile.total = printed_nanoseconds(line.substr(kTotal.size()));
    } else if (!titles.empty() && !profile.total) {
      profile.add(titles, padded_cells(line));
    }
  }
  if (titles.empty()) return std::nullopt;
  double unlisted = profile.total.value_or(0);
  for (const auto& row : profile.self_times) unlisted -= row.second;
  if (unlisted > profile.total.value_or(0) / 200 && !profile.self_times.empty())
    profile.self_times.emplace_back("(operators that the table leaves out)", unlisted);
  SampleTable table("pytorch-table");
  for (const auto& [name, time] : profile.self_times) {
    if (!table.add({.name = name, .op = name}, time / profile.steps))
      fail("'{}' has no possible time", name);
  }
  table.info().is_cut_short = !profile.total;
  table.info().warnings.emplace_back(
      "the table has only each operator's own time on the CPU. For layers and iterations, save a "
      "trace with `export_chrome_trace`.");
  return table.finish();
}

}  // namespace bench
