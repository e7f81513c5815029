#include <algorithm>
#include <cmath>

#include "baselines/formats/json.hpp"
#include "baselines/formats/result_file.hpp"
#include "baselines/model/metrics.hpp"
#include "harness/traces/dialect.hpp"
#include "harness/traces/dialects/samples.hpp"
#include "harness/traces/dialects/summaries.hpp"

namespace bench {
namespace {

// As llama-bench's own table has it: "pp512", "tg128", "pp512+tg128 @ d1024".
std::string test_name(const Json& record) {
  std::string name;
  for (const auto& [key, prefix] : {std::pair("n_prompt", "pp"), std::pair("n_gen", "tg")}) {
    if (const int64_t count = record.value(key, 0); count > 0)
      name += fmt::format("{}{}{}", name.empty() ? "" : "+", prefix, count);
  }
  const int64_t depth = record.value("n_depth", 0);
  return depth > 0 ? fmt::format("{} @ d{}", name, depth) : name;
}

bool is_parameter(const std::string& key) {
  return !key.ends_with("_ns") && !key.ends_with("_ts") && !key.starts_with("build_") &&
         !is_one_of(key,
                    {"n_prompt", "n_gen", "n_depth", "test_time", "model_size", "model_n_params"});
}

}  // namespace

// The parameters that vary in the file are part of a test's name. The others describe the whole,
// and are named as causes when they differ.
Case read_llama_bench(const Json& records) {
  SampleTable table("llama-bench", {.has_independent_rows = true});
  const Json& first = records.at(0);
  table.info().environment.libraries["llama.cpp"] = first.value("build_commit", "");
  std::vector<std::string> varied;
  for (const auto& [key, value] : properties_from(first)) {
    if (!is_parameter(key)) continue;
    if (std::ranges::any_of(records, [&, key = key](const Json& other) {
          return other.value(key, Json()) != first[key];
        })) {
      varied.push_back(key);
    } else {
      table.info().config[key] = value;
    }
  }
  for (const Json& record : records) {
    Row row{.name = test_name(record), .op = test_name(record)};
    for (const std::string& key : varied)
      row.name += fmt::format(" {}={}", key, property_text(properties_from(record), key));
    // The first plain test of each kind speaks for the file.
    const int64_t made = record.value("n_gen", 0);
    if ((record.value("n_prompt", 0) > 0) != (made > 0) && record.value("avg_ns", 0.0) > 0)
      table.info().metrics.emplace(made > 0 ? kPerTokenMetric : kFirstTokenMetric,
                                   std::llround(std::min(record.value("avg_ns", 0.0), 1e18) /
                                                static_cast<double>(std::max<int64_t>(made, 1))));
    const Json samples = record.value("samples_ns", Json::array());
    for (const Json& time : samples.empty() ? Json::array({record.at("avg_ns")}) : samples) {
      if (!table.add(row, time)) table.note_failure(row.name, "it has no time");
    }
  }
  return table.finish();
}

}  // namespace bench
