#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "base/parsing.hpp"
#include "baselines/formats/json.hpp"
#include "harness/traces/dialect.hpp"
#include "harness/traces/dialects/samples.hpp"
#include "harness/traces/dialects/summaries.hpp"

namespace bench {
namespace {

constexpr std::array<Named<double>, 4> kUnits = {{{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}}};

bool is_aggregate(const Json& row, const std::string& name) {
  if (row.contains("run_type")) return row["run_type"] == "aggregate";
  return std::ranges::any_of(std::array{"_mean", "_median", "_stddev", "_cv", "_BigO", "_RMS"},
                             [&](const char* suffix) { return name.ends_with(suffix); });
}

double nanoseconds_of(const Json& row) { return gbench_nanoseconds(row, "real_time"); }

Row benchmark_row(const std::string& name) {
  return {.name = name, .op = name.substr(0, name.find('/'))};
}

// The file does not name the CPU, so its caches must tell one kind from another.
void note_machine(const Json& context, Properties& facts) {
  std::vector<int64_t> sizes;
  for (const Json& cache : context.value("caches", Json::array()))
    sizes.push_back(cache.value("size", int64_t{0}) / 1024);
  if (!sizes.empty())
    facts["cpu"] = fmt::format("a CPU with caches of {} KiB", fmt::join(sizes, ", "));
  if (context.contains("num_cpus")) facts["cores"] = context["num_cpus"].get<int64_t>();
}

// For the benchmarks that have no runs, as after --benchmark_report_aggregates_only.
void add_aggregates(const Json& rows, const std::set<std::string>& have_runs, SampleTable& table) {
  std::map<std::string, const Json*> by_name;
  for (const Json& row : rows) by_name.emplace(row.at("name"), &row);
  const auto time_of = [&](const std::string& name) {
    return by_name.contains(name) ? nanoseconds_of(*by_name[name]) : -1;
  };
  for (const Json& row : rows) {
    std::string name = row.at("name");
    if (!name.ends_with("_mean") || !is_aggregate(row, name)) continue;
    name.resize(name.rfind('_'));
    const double median = time_of(name + "_median");
    if (const double time = median > 0 ? median : nanoseconds_of(row);
        time > 0 && !have_runs.contains(name))
      table.add_aggregate(benchmark_row(name), time, time_of(name + "_stddev") / time);
  }
}

// "NAME  13.5 us  6.42 us  1000" and then counters. A name may hold spaces. Null for other lines.
Json row_of_line(const std::string& line) {
  for (const std::string_view mark : {" ERROR OCCURRED: '", " SKIPPED: '"}) {
    if (const size_t at = line.find(mark); at != std::string::npos)
      return {{"name", split(line.substr(0, at), '\n')[0]},
              {"error_occurred", true},
              {"error_message", line.substr(at + mark.size() - 1)}};
  }
  const std::vector<std::string> words = words_of(line);
  for (size_t at = 1; at + 4 < words.size(); ++at) {
    if (number_in(words[at]) && is_one_of(words[at + 1], {"ns", "us", "ms", "s"}) &&
        number_in(words[at + 2]) && words[at + 3] == words[at + 1] && number_in(words[at + 4]))
      return {{"name", fmt::format("{}", fmt::join(std::span(words).first(at), " "))},
              {"real_time", number_in(words[at]).value_or(0)},
              {"time_unit", words[at + 1]}};
  }
  return {};
}

// "Run on (2 X 2596.12 MHz CPU s)", and a line such as "L2 Unified 1024 KiB (x2)" for each cache.
Json context_of(const Lines& lines) {
  Json context = Json::object();
  const auto count_in = [](const std::string& word) {
    return std::llround(std::clamp(number_in(word).value_or(0), 0.0, 1e9));
  };
  for (const std::string& line : lines) {
    const std::vector<std::string> words = words_of(line);
    if (line.starts_with("Run on (")) context = {{"num_cpus", count_in(words[2].substr(1))}};
    if (words.size() >= 4 && is_one_of(words[1], {"Data", "Instruction", "Unified"}) &&
        words[3] == "KiB")
      context["caches"].push_back({{"size", 1024 * count_in(words[2])}});
  }
  return context;
}

}  // namespace

double gbench_nanoseconds(const Json& row, const char* key) {
  const Json time = row.value(key, Json());
  if (row.value("error_occurred", false) || row.value("skipped", false) || !time.is_number())
    return -1;
  return time.get<double>() * find_named(kUnits, row.value("time_unit", "ns"), "time unit").value;
}

Case read_gbench(const Json& document) {
  SampleTable table("gbench", {.has_independent_rows = true});
  const Json context = document.value("context", Json::object());
  if (context.contains("library_version"))
    table.info().environment.libraries["Google Benchmark"] = context["library_version"];
  note_machine(context, table.info().environment.facts);
  std::set<std::string> have_runs;
  for (const Json& row : document.at("benchmarks")) {
    const std::string name = row.at("name");
    if (is_aggregate(row, name)) continue;
    have_runs.insert(name);
    if (!table.add(benchmark_row(name), nanoseconds_of(row)))
      table.note_failure(name,
                         row.value("error_message", row.value("skip_message", "it has no time")));
  }
  add_aggregates(document["benchmarks"], have_runs, table);
  return table.finish();
}

std::optional<Case> read_gbench_text(const Lines& lines) {
  Json rows = Json::array();
  for (TitledRow& row : rows_titled(lines, {"real_time", "name", "time_unit"})) {
    const std::optional<double> time = number_in(row["real_time"]);
    if (!row["error_message"].empty()) {
      rows.push_back({{"name", row["name"]}, {"error_message", row["error_message"]}});
    } else if (time && !row["time_unit"].empty()) {
      rows.push_back(
          {{"name", row["name"]}, {"real_time", *time}, {"time_unit", row["time_unit"]}});
    }
  }
  for (const std::string& line : lines) {
    if (Json row = row_of_line(line); !row.is_null()) rows.push_back(std::move(row));
  }
  if (rows.empty()) return std::nullopt;
  return read_gbench({{"context", context_of(lines)}, {"benchmarks", rows}});
}

}  // namespace bench
