#include "baselines/formats/json.hpp"
#include "harness/traces/dialects/samples.hpp"
#include "harness/traces/dialects/summaries.hpp"

namespace bench {

// Times are in seconds, for one call. A file that was saved without its data has only their
// statistics.
Case read_pytest_benchmark(const Json& document) {
  SampleTable table("pytest-benchmark", {.has_independent_rows = true});
  const Json& machine = document.at("machine_info");
  if (machine.contains("python_version"))
    table.info().environment.libraries["Python"] = machine["python_version"];
  if (const Json::json_pointer cpu("/cpu/brand_raw"); machine.contains(cpu))
    table.info().environment.facts["cpu"] = machine[cpu].get<std::string>();
  for (const Json& benchmark : document.at("benchmarks")) {
    const std::string name = benchmark.value("fullname", benchmark.at("name").get<std::string>());
    const Row row{.name = name, .op = name.substr(0, name.find('['))};
    const Json stats = benchmark.value("stats", Json::object());
    const Json data = stats.value("data", Json::array());
    const double median = stats.value("median", -1.0);
    if (data.empty() && !table.add_aggregate(row, 1e9 * median,
                                             median > 0 ? stats.value("stddev", 0.0) / median : 0))
      table.note_failure(name, "it has no time");
    for (const Json& seconds : data) {
      if (!seconds.is_number() || !table.add(row, 1e9 * seconds.get<double>()))
        table.note_failure(name, "it has no time");
    }
  }
  return table.finish();
}

}  // namespace bench
