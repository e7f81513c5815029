#include <algorithm>
#include <boost/algorithm/string.hpp>

#include "base/error.hpp"
#include "base/parsing.hpp"
#include "baselines/formats/json.hpp"
#include "harness/traces/dialects/samples.hpp"
#include "harness/traces/dialects/summaries.hpp"

namespace bench {
namespace {

constexpr std::array kStatuses = {"EXECUTED", "NOT_RUN", "OPTIMIZED_OUT"};

bool is_status(const std::string& word) {
  return std::ranges::any_of(kStatuses,
                             [&](const char* status) { return boost::iends_with(word, status); });
}

// Each request has a block of counters, which a total ends.
class CounterTable {
 public:
  // A layer that was fused into another, or optimised away, is listed as such. The console cuts
  // long names, so that several may be alike.
  void add(const std::string& status, Row row, std::optional<double> milliseconds) {
    is_open_ = has_counters_ = true;
    if (!is_status(status)) fail("'{}' has the unknown status '{}'", row.name, status);
    if (!boost::iends_with(status, "EXECUTED")) return;
    if (const int count = ++uses_[row.name]; count > 1) row.name += fmt::format(" #{}", count);
    if (row.op == "Reorder") row.kind = RowKind::reorder;
    if (!milliseconds || !table_.add(row, 1e6 * *milliseconds))
      fail("'{}' has no possible time", row.name);
  }

  void end_request() {
    uses_.clear();
    is_open_ = false;
  }

  bool has_counters() const { return has_counters_; }
  CaseInfo& info() { return table_.info(); }

  Case finish() {
    table_.info().is_cut_short = is_open_;
    return table_.finish();
  }

 private:
  SampleTable table_{"openvino"};
  std::map<std::string, int> uses_;
  bool is_open_ = false;
  bool has_counters_ = false;
};

std::string word_after(const std::string& line, std::string_view label) {
  const size_t at = line.find(label);
  const std::vector<std::string> words =
      words_of(at == std::string::npos ? "" : line.substr(at + label.size()));
  return words.empty() ? "" : words[0];
}

// Where the line names no unit, it has microseconds, or hours, minutes and seconds.
std::optional<double> console_milliseconds(const std::string& line) {
  if (const auto ms = number_in(word_after(line, "realTime (ms):"))) return ms;
  const std::vector<std::string> parts = split(word_after(line, "realTime:"), ':');
  double sum = 0;
  for (const std::string& part : parts) {
    const std::optional<double> number = number_in(part);
    if (!number) return std::nullopt;
    sum = (60 * sum) + *number;
  }
  return sum * (parts.size() == 1 ? 1e-3 : 1e3);
}

void read_console_counters(const Lines& lines, CounterTable& table) {
  constexpr std::string_view kDevice = "Full device name: ";
  for (const std::string& line : lines) {
    if (line.starts_with("Total time:")) table.end_request();
    if (line.starts_with(kDevice))
      table.info().environment.facts["cpu"] = line.substr(kDevice.size());
    const size_t type = line.find("layerType:");
    if (type == std::string::npos || line.find("realTime") == std::string::npos) continue;
    std::vector<std::string> words = words_of(line.substr(0, type));
    if (words.size() < 2 || !is_status(words.back())) continue;
    const size_t name_end = line.find_last_not_of(" \t", line.rfind(words.back(), type) - 1) + 1;
    table.add(words.back(),
              {.name = line.substr(0, name_end),
               .op = word_after(line, "layerType:"),
               .kernel = word_after(line, "execType:")},
              console_milliseconds(line));
  }
}

void read_csv_counters(const Lines& lines, CounterTable& table) {
  for (TitledRow& row : rows_titled(lines, {"layername", "execstatus"})) {
    const auto time = row.lower_bound("realtime");
    if (time == row.end() || !time->first.starts_with("realtime"))
      fail("it has no column 'realTime (ms)'");
    if (is_status(row["execstatus"])) {
      table.add(row["execstatus"],
                {.name = row["layername"], .op = row["layertype"], .kernel = row["exectype"]},
                number_in(time->second));
    } else if (std::ranges::any_of(
                   row, [](const auto& cell) { return cell.second.starts_with("Total"); })) {
      table.end_request();
    }
  }
}

}  // namespace

// The Python tool writes times as strings, and may write one request without an array around it.
Case read_openvino_json(const Json& document) {
  CounterTable table;
  const Json& requests = document.at(document.contains("avg_performance") ? "avg_performance"
                                                                          : "detailed_performance");
  for (const Json& request : requests.is_array() ? requests : Json::array({requests})) {
    for (const Json& node : request.at("nodes")) {
      const Json& time = node.at("real_time");
      table.add(
          node.at("status"),
          {.name = node.at("name"), .op = node.at("node_type"), .kernel = node.at("exec_type")},
          time.is_string() ? number_in(time) : time.get<double>());
    }
    table.end_request();
  }
  return table.finish();
}

std::optional<Case> read_openvino_text(const Lines& lines) {
  CounterTable table;
  read_csv_counters(lines, table);
  if (!table.has_counters()) read_console_counters(lines, table);
  return table.has_counters() ? std::optional(table.finish()) : std::nullopt;
}

}  // namespace bench
