#include <algorithm>

#include "baselines/formats/json.hpp"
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

// Negative for a run that failed or was skipped, which carries a time all the same.
double nanoseconds_of(const Json& row) {
  const Json time = row.value("real_time", Json());
  if (row.value("error_occurred", false) || row.value("skipped", false) || !time.is_number())
    return -1;
  return time.get<double>() * find_named(kUnits, row.value("time_unit", "ns"), "time unit").value;
}

}  // namespace

Case read_gbench(const Json& document) {
  SampleTable table("gbench", {.has_independent_rows = true});
  const Json context = document.value("context", Json::object());
  if (context.contains("library_version"))
    table.info().environment.libraries["Google Benchmark"] = context["library_version"];
  for (const Json& row : document.at("benchmarks")) {
    const std::string name = row.at("name");
    if (is_aggregate(row, name) ||
        table.add({.name = name, .op = name.substr(0, name.find('/'))}, nanoseconds_of(row)))
      continue;
    table.note_failure(name,
                       row.value("error_message", row.value("skip_message", "it has no time")));
  }
  return table.finish();
}

}  // namespace bench
