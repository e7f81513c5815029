#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <cmath>
#include <set>

#include "base/error.hpp"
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

std::string row_name(const Json& record, const std::vector<std::string>& varied) {
  std::string name = test_name(record);
  for (const std::string& key : varied)
    name += fmt::format(" {}={}", key, property_text(properties_from(record), key));
  return name;
}

bool is_parameter(const std::string& key) {
  return !key.ends_with("_ns") && !key.ends_with("_ts") && !key.starts_with("build_") &&
         !is_one_of(key,
                    {"n_prompt", "n_gen", "n_depth", "test_time", "model_size", "model_n_params"});
}

// The table has "pp512+tg128 @ d1024", and older ones "pp 512". False for any other cell.
bool read_test_name(const std::string& cell, Json& record) {
  std::vector<std::string> parts;
  boost::split(parts, boost::erase_all_copy(cell, " "), boost::is_any_of("+@"));
  for (const std::string& part : parts) {
    const size_t digits = std::min(part.find_first_of("0123456789"), part.size());
    const Strings keys = {{"pp", "n_prompt"}, {"tg", "n_gen"}, {"d", "n_depth"}};
    const std::optional<double> count = number_in(part.substr(digits));
    if (!keys.contains(part.substr(0, digits)) || !count || *count > 1e9) return false;
    record[keys.at(part.substr(0, digits))] = std::llround(*count);
  }
  return true;
}

// Its table has every parameter before the test. Forks and scripts add what they measured after it.
std::set<std::string> measured_titles(const Lines& lines) {
  std::set<std::string> titles;
  for (const std::string& line : lines) {
    std::vector<std::string> cells;
    boost::split(cells, boost::to_lower_copy(line), boost::is_any_of("|;,\t"));
    for (std::string& cell : cells) boost::trim(cell);
    if (std::ranges::count(cells, "t/s") > 0)
      titles.insert(std::ranges::find(cells, "test"), cells.end());
  }
  return titles;
}

// The speed is in tokens per second, with its deviation last.
Json records_of_table(const Lines& lines) {
  const Strings keys = {{"model", "model_type"},      {"size", "model_size"},
                        {"params", "model_n_params"}, {"backend", "backends"},
                        {"threads", "n_threads"},     {"ngl", "n_gpu_layers"},
                        {"fa", "flash_attn"},         {"mmap", "use_mmap"}};
  const std::set<std::string> measured = measured_titles(lines);
  Json records = Json::array();
  for (TitledRow& row : rows_titled(lines, {"t/s", "test"})) {
    Json record = Json::object();
    if (!read_test_name(row.extract("test").mapped(), record)) continue;
    const std::vector<std::string> speed = words_of(row.extract("t/s").mapped());
    const double mean = speed.empty() ? 0 : number_in(speed[0]).value_or(0);
    const double ns =
        mean > 0 ? 1e9 * (record.value("n_prompt", 0) + record.value("n_gen", 0)) / mean : -1;
    record["avg_ns"] = ns;
    if (speed.size() > 1 && mean > 0)
      record["stddev_ns"] = ns * number_in(speed.back()).value_or(0) / mean;
    for (const auto& [title, cell] : row) {
      if (!title.empty() && !measured.contains(title) && cell.find("±") == std::string::npos)
        record[keys.contains(title) ? keys.at(title) : title] = cell;
    }
    records.push_back(std::move(record));
  }
  return records;
}

Json records_of_csv(const Lines& lines) {
  Json records = Json::array();
  for (TitledRow& row : rows_titled(lines, {"avg_ns", "n_prompt", "n_gen"})) {
    if (!number_in(row["n_prompt"]) || !number_in(row["n_gen"])) continue;
    Json& record = records.emplace_back(row);
    for (const char* key : {"n_prompt", "n_gen", "n_depth"})
      record[key] = std::llround(std::clamp(number_in(row[key]).value_or(0), 0.0, 1e9));
    for (const char* key : {"avg_ns", "stddev_ns"}) record[key] = number_in(row[key]).value_or(-1);
  }
  return records;
}

}  // namespace

std::optional<Case> read_llama_bench_text(const Lines& lines) {
  Json records = records_of_csv(lines);
  if (records.empty()) records = records_of_table(lines);
  if (records.empty()) return std::nullopt;
  std::set<std::string> builds;
  for (const Json& record : records) builds.insert(record.value("build_commit", ""));
  // "build: 3c585b3 (1)" follows each table.
  for (const std::string& line : lines) {
    const std::vector<std::string> words = words_of(line);
    if (words.size() == 3 && words[0] == "build:" && words[2].starts_with('('))
      builds.insert(words[1]);
  }
  builds.erase("");
  if (builds.size() > 1)
    throw SeveralRuns(fmt::format("the results of {} builds of llama.cpp", builds.size()));
  if (!builds.empty()) records[0]["build_commit"] = *builds.begin();
  return read_llama_bench(records);
}

// The parameters that vary in the file are part of a test's name. The others describe the whole,
// and are named as causes when they differ.
Case read_llama_bench(const Json& records) {
  SampleTable table("llama-bench", {.has_independent_rows = true});
  const Json& first = records.at(0);
  table.info().environment.libraries["llama.cpp"] = first.value("build_commit", "");
  if (const std::string cpu = first.value("cpu_info", ""); !cpu.empty())
    table.info().environment.facts["cpu"] = cpu;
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
  // Models that llama.cpp does not know share a label, such as "llama ?B Q4_0".
  for (const char* key : {"model_size", "model_n_params"}) {
    std::map<std::string, Json> values;
    if (std::ranges::any_of(records, [&](const Json& record) {
          const Json value = record.value(key, Json());
          return values.emplace(row_name(record, varied), value).first->second != value;
        }))
      varied.emplace_back(key);
  }
  for (const Json& record : records) {
    const Row row{.name = row_name(record, varied), .op = test_name(record)};
    // The first plain test of each kind speaks for the file.
    const int64_t made = record.value("n_gen", 0);
    if ((record.value("n_prompt", 0) > 0) != (made > 0) && record.value("avg_ns", 0.0) > 0)
      table.info().metrics.emplace(made > 0 ? kPerTokenMetric : kFirstTokenMetric,
                                   std::llround(std::min(record.value("avg_ns", 0.0), 1e18) /
                                                static_cast<double>(std::max<int64_t>(made, 1))));
    const Json samples = record.value("samples_ns", Json::array());
    const double mean = record.at("avg_ns");
    if (samples.empty() &&
        (mean <= 0 || !table.add_aggregate(row, mean, record.value("stddev_ns", 0.0) / mean)))
      table.note_failure(row.name, "it has no time");
    for (const Json& time : samples) {
      if (!table.add(row, time)) table.note_failure(row.name, "it has no time");
    }
  }
  return table.finish();
}

}  // namespace bench
