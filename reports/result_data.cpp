// A result for programs to read: JSON, and CSV with the same rows.

#include <algorithm>

#include "baselines/formats/json.hpp"
#include "baselines/formats/result_file.hpp"
#include "baselines/model/metrics.hpp"
#include "baselines/model/statistics.hpp"
#include "reports/advice.hpp"
#include "reports/result_formats.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

void add_times(Json& json, const CallStats& time, const Selection& selection) {
  json.update({{"calls", time.calls},
               {"total_ms", to_ms(time.total)},
               {"avg_ms", to_ms(time.average())},
               {"min_ms", to_ms(time.min)},
               {"max_ms", to_ms(time.max)},
               {"percent", selection.percent(time)}});
}

void add_typical(Json& json, double typical, const Selection& selection) {
  json.update({{"typical_ms", to_ms(typical)},
               {"typical_percent", selection.percent_of_iteration(typical)}});
}

void add_change(Json& json, const Change* change) {
  if (change == nullptr) return;
  json["baseline_ratio"] = change->ratio;
  json["suspect"] = change->verdict == RowVerdict::slower;
}

Json ops_json(const Selection& selection) {
  Json rows = Json::array();
  for (const OpStats& op : selection.ops) {
    Json json = {{"name", op.name}};
    add_times(json, op.time, selection);
    json["calls_per_iteration"] = op.calls_per_iteration;
    add_change(json, selection.change_of(op));
    add_typical(json, op.typical, selection);
    rows.push_back(json);
  }
  return rows;
}

Json function_json(const FunctionTime& function) {
  Json json = {{"name", function.name}, {"library", function.library}, {"ms", function.ms}};
  FieldWriter{json}.optional("line", function.line);
  FieldWriter{json}.optional("under", function.under);
  return json;
}

Json functions_json(const Selection& selection) {
  Json rows = Json::array();
  for (const auto& [layer, function] : selection.functions)
    rows.emplace_back(Json{{"layer", layer->name}}).update(function_json(*function));
  return rows;
}

Json layers_json(const Selection& selection) {
  Json rows = Json::array();
  for (const LayerStats& layer : selection.layers) {
    const Row& row = *layer.row;
    Json json = {{"name", row.name}, {"label", row.label}, {"op", row.op}};
    if (!row.kernel.empty()) json["kernel"] = row.kernel;
    json["shapes"] = shapes_text(row);
    add_times(json, layer.time, selection);
    json["median_ms"] = to_ms(layer.median);
    json["spread"] = layer.spread;
    if (layer.median > 0 && row.cost.flops > 0) {
      json["gflop_per_s"] = static_cast<double>(row.cost.flops) / layer.median;
    }
    if (layer.median > 0 && row.cost.bytes > 0) {
      json["gb_per_s"] = static_cast<double>(row.cost.bytes) / layer.median;
    }
    if (const std::optional<RoofShare> roof = roof_share(layer))
      json.update({{"roof_share", roof->share}, {"bound", roof->bound}});
    if (const auto* both = selection.both_directions(row))
      json.update({{"forward_ms", to_ms(both->first)}, {"backward_ms", to_ms(both->second)}});
    FieldWriter{json}.optional("members", row.members);
    FieldWriter{json}.optional("reproducer", row.reproducer);
    for (const FunctionTime& function : row.functions)
      json["functions"].push_back(function_json(function));
    add_change(json, selection.change_of(layer));
    add_typical(json, layer.typical, selection);
    rows.push_back(json);
  }
  return rows;
}

Json iterations_json(const Selection& selection) {
  Json rows = Json::array();
  for (const IterationStats& stats : selection.iterations) {
    rows.push_back({{"iteration", stats.number},
                    {"total_ms", to_ms(stats.time.total)},
                    {"slowest_layer", stats.slowest != nullptr ? stats.slowest->name : ""},
                    {"slowest_layer_ms", to_ms(stats.slowest_ns)}});
  }
  return rows;
}

Json case_json(const Case& result, const View& view) {
  const Selection selection = select(result, view);
  const std::vector<double>& times = selection.iteration_times;
  Json json = heading_json(result.info);
  json["iterations"] = times.size();
  Json iteration = {{"median_ms", to_ms(median(times))}, {"min_ms", to_ms(quantile(times, 0))}};
  if (times.size() >= 10) iteration["p90_ms"] = to_ms(quantile(times, 0.9));
  if (times.size() >= 100) iteration["p99_ms"] = to_ms(quantile(times, 0.99));
  if (selection.baseline != nullptr && selection.baseline->diff.total) {
    add_change(iteration, &*selection.baseline->diff.total);
  }
  json["iteration"] = iteration;
  const TokenPace pace = token_pace(result.info, median(times));
  FieldWriter{json}.optional("tokens_per_second", pace.per_second);
  FieldWriter{json}.optional("time_to_first_token_ms", pace.first_ms);
  FieldWriter{json}.optional("prompt_tokens_per_second", pace.prompt_per_second);
  json["op_time_ms"] = to_ms(selection.op_time);
  json["outside_ops_ms"] = to_ms(selection.outside_operators);
  json["ops"] = ops_json(selection);
  json["layers"] = layers_json(selection);
  if (view.by == Grouping::iteration) json["by_iteration"] = iterations_json(selection);
  return json;
}

Json findings_json(const Case& own, const Result& result) {
  Json list = Json::array();
  for (const Finding& finding : findings_of(own, result)) {
    Json layers = Json::array();
    for (const Row* row : finding.layers) layers.push_back(row->name);
    list.push_back({{"kind", name_of(kFindingKinds, finding.kind)},
                    {"layers", layers},
                    {"ms", finding.ms},
                    {"text", finding_text(finding, own.info)}});
  }
  return list;
}

Json result_json(const Result& result, const View& view) {
  Json json = kResultFormat.header();
  write_shard(result.shard, json);
  write_sweep(result, json);
  json["cases"] = Json::array();
  for (const Case& each : result.cases)
    json["cases"].emplace_back(case_json(each, view))["findings"] = findings_json(each, result);
  return json;
}

std::string csv_field(const Json& value) {
  if (!value.is_string() && !value.is_array()) return value.is_null() ? "" : value.dump();
  std::string text = printable(value.is_array() ? json_line(value) : value.get<std::string>());
  // A spreadsheet would run such text as a formula.
  if (!text.empty() && text.find_first_of("=+-@") == text.find_first_not_of(' '))
    text.insert(text.begin(), '\'');
  if (text.find_first_of(",\"") == std::string::npos && !is_log_command(text)) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace

std::string write_result_json(const Result& result, const View& view) {
  return json_text(result_json(result, view));
}

std::string write_saved_result(const Result& result, const View& view) {
  Json json = result_json(result, view);
  for (size_t i = 0; i < result.cases.size(); ++i)
    json["cases"][i].update(raw_json(result.cases[i]));
  return json_text(json);
}

std::string write_result_csv(const Result& result, const View& view) {
  const auto rows_of = view.by == Grouping::op
                           ? ops_json
                           : (view.by == Grouping::function ? functions_json : layers_json);
  std::vector<Json> rows;
  std::vector<std::string> columns;
  for (const Case& each : result.cases) {
    const Selection selection = select(each, view);
    for (Json row :
         view.by == Grouping::iteration ? iterations_json(selection) : rows_of(selection)) {
      for (const auto& member : row.items()) {
        if (std::ranges::count(columns, member.key()) == 0) columns.push_back(member.key());
      }
      row["case"] = each.info.id;
      rows.push_back(std::move(row));
    }
  }
  columns.emplace_back("case");
  std::string text;
  for (const std::string& column : columns) text += column + ',';
  text.back() = '\n';
  for (const Json& row : rows) {
    for (const std::string& column : columns) text += csv_field(row.value(column, Json())) + ',';
    text.back() = '\n';
  }
  return text;
}

}  // namespace bench
