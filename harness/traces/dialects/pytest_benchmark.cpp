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
  for (const Json& benchmark : document.at("benchmarks")) {
    const std::string name = benchmark.value("fullname", benchmark.at("name").get<std::string>());
    const Row row{.name = name, .op = name.substr(0, name.find('['))};
    const Json stats = benchmark.value("stats", Json::object());
    const Json data = stats.value("data", Json::array());
    for (const Json& seconds : data.empty() ? Json::array({stats.value("median", Json())}) : data) {
      if (!seconds.is_number() || !table.add(row, 1e9 * seconds.get<double>()))
        table.note_failure(name, "it has no time");
    }
  }
  return table.finish();
}

}  // namespace bench
