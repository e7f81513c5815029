#include "baselines/formats/result_file.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.hpp"
#include "base/placeholders.hpp"
#include "baselines/formats/json.hpp"
#include "baselines/model/metrics.hpp"

namespace bench {
namespace {

constexpr std::array<Named<RowRole>, 4> kRoles = {{{"layer", RowRole::layer},
                                                   {"nested", RowRole::nested},
                                                   {"housekeeping", RowRole::housekeeping},
                                                   {"annotation", RowRole::annotation}}};
constexpr std::array<Named<RowKind>, 5> kKinds = {{{"compute", RowKind::compute},
                                                   {"reorder", RowKind::reorder},
                                                   {"load", RowKind::load},
                                                   {"unload", RowKind::unload},
                                                   {"wait", RowKind::wait}}};
constexpr std::array<Named<Phase>, 3> kPhases = {
    {{"forward", Phase::forward}, {"backward", Phase::backward}, {"update", Phase::update}}};

}  // namespace

void fields(MaybeConst<RowTensor> auto& tensor, auto& visit) {
  visit.required("shape", tensor.shape);
  visit.optional("layout", tensor.layout);
}

void fields(MaybeConst<FunctionTime> auto& function, auto& visit) {
  visit.required("name", function.name);
  visit.required("library", function.library);
  visit.required("ms", function.ms);
  visit.optional("line", function.line);
  visit.optional("under", function.under);
}

void fields(MaybeConst<Row> auto& row, auto& visit) {
  visit.required("name", row.name);
  visit.optional("label", row.label);
  visit.required("op", row.op);
  visit.required("category", row.category);
  visit.named("role", row.role, kRoles);
  visit.named("kind", row.kind, kKinds);
  visit.named("phase", row.phase, kPhases);
  visit.optional("kernel", row.kernel);
  visit.optional("members", row.members);
  visit.optional("operations", row.operations);
  visit.optional("serves", row.serves);
  visit.optional("reproducer", row.reproducer);
  visit.optional("inputs", row.inputs);
  visit.optional("outputs", row.outputs);
  visit.optional("flops", row.cost.flops);
  visit.optional("bytes", row.cost.bytes);
  visit.optional("weight_bytes", row.cost.weight_bytes);
  visit.optional("compute_roof_ns", row.cost.compute_roof_ns);
  visit.optional("memory_roof_ns", row.cost.memory_roof_ns);
  visit.optional("live_bytes", row.cost.live_bytes);
  visit.optional("denormal_weights", row.denormals.weights);
  visit.optional("denormal_inputs", row.denormals.inputs);
  visit.optional("holds_layers", row.holds_layers);
  visit.optional("variant_of", row.variant_of);
  visit.optional("functions", row.functions);
  visit.optional("attributes", row.attributes);
}

void fields(MaybeConst<Memory> auto& memory, auto& visit) {
  visit.required("weight_bytes", memory.weight_bytes);
  visit.required("peak_weight_bytes", memory.peak_weight_bytes);
  visit.required("peak_activation_bytes", memory.peak_activation_bytes);
  visit.optional("live_activation_bytes", memory.live_activation_bytes);
  visit.optional("scratch_bytes", memory.scratch_bytes);
  visit.optional("peak_weight_layer", memory.peak_weight_layer);
  visit.optional("peak_activation_layer", memory.peak_activation_layer);
  visit.optional("process_peak_bytes", memory.process_peak_bytes);
  visit.optional("process_resident_bytes", memory.process_resident_bytes);
}

void fields(MaybeConst<BufferLife> auto& buffer, auto& visit) {
  visit.required("name", buffer.name);
  visit.named("kind", buffer.kind, kBufferKinds);
  visit.required("bytes", buffer.bytes);
  visit.required("first_row", buffer.first_row);
  visit.required("last_row", buffer.last_row);
  visit.required("owner_row", buffer.owner_row);
}

void fields(MaybeConst<Counter> auto& counter, auto& visit) {
  visit.required("name", counter.name);
  visit.required("category", counter.category);
  visit.required("times_ns", counter.times);
  visit.required("values", counter.values);
}

void fields(MaybeConst<Shard> auto& shard, auto& visit) {
  visit.required("index", shard.index);
  visit.required("count", shard.count);
  visit.optional("commit", shard.commit);
  visit.optional("suite", shard.suite);
  visit.optional("run", shard.run);
}

void fields(MaybeConst<FedInput> auto& input, auto& visit) {
  visit.required("name", input.name);
  visit.required("shape", input.shape);
  visit.optional("open_axes", input.open_axes);
}

void fields(MaybeConst<RankedCase> auto& ranked, auto& visit) {
  visit.required("id", ranked.id);
  visit.required("ratio", ranked.ratio);
  visit.required("low", ranked.low);
  visit.required("high", ranked.high);
  visit.required("ms", ranked.ms);
  visit.required("place", ranked.place);
  visit.optional("throughput_place", ranked.throughput_place);
  visit.required("samples_per_core_second", ranked.samples_per_core_second);
  visit.required("rounds", ranked.rounds);
  visit.required("suite_entry", ranked.suite_entry);
}

void fields(MaybeConst<AbsentCase> auto& absent, auto& visit) {
  visit.required("id", absent.id);
  visit.required("skipped", absent.is_skipped);
  visit.required("reason", absent.reason);
}

void fields(MaybeConst<Traits> auto& traits, auto& visit) {
  visit.optional("vocabulary", traits.vocabulary);
  visit.optional("kernels_are_providers", traits.kernels_are_providers);
  visit.optional("outputs_follow_version", traits.outputs_follow_version);
  visit.optional("is_opaque", traits.is_opaque);
  visit.optional("is_imported_model", traits.is_imported_model);
  visit.optional("has_independent_rows", traits.has_independent_rows);
  visit.optional("is_device", traits.is_device);
  visit.optional("is_timed_whole", traits.is_timed_whole);
  visit.optional("total_is", traits.total_is);
}

void fields(MaybeConst<CaseInfo> auto& info, auto& visit) {
  visit.required("source", info.source);
  visit.required("warnings", info.warnings);
  visit.optional("failures", info.failures);
  visit.optional("period_is_unsure", info.period_is_unsure);
  visit.optional("is_cut_short", info.is_cut_short);
  visit.optional("row_scheme", info.row_scheme);
  visit.optional("outputs_vary", info.outputs_vary);
  visit.optional("inputs", info.inputs);
  visit.optional("parameters", info.parameters);
  visit.optional("tokens", info.tokens);
  visit.optional("memory", info.memory);
  visit.optional("warmup_iterations", info.warmup_iterations);
  visit.optional("warmup_ns", info.warmup_ns);
  visit.required("ticks_per_ns", info.ticks_per_ns);
}

namespace {

// A file without "traits" has these. Earlier releases wrote none, so this must never change.
Traits implied_traits(const CaseInfo& info) {
  const bool is_onnxruntime = property_text(info.config, "backend") == "onnxruntime";
  return {.vocabulary = is_onnxruntime ? "onnxruntime" : "",
          .kernels_are_providers = is_onnxruntime || info.source == "onnxruntime",
          .outputs_follow_version = is_onnxruntime,
          .is_opaque = info.config.contains("cmd"),
          .is_imported_model = info.config.contains("model") && !is_onnxruntime,
          .has_independent_rows = info.source == "gbench" || info.source == "pytest-benchmark" ||
                                  info.source == "llama-bench",
          .is_device = info.id.ends_with(",device")};
}

Json environment_json(const Environment& environment) {
  Json json = properties_json(environment.facts);
  FieldWriter writer{json};
  writer.required("libraries", environment.libraries);
  writer.required("settings", environment.settings);
  writer.optional("build_ids", environment.build_ids);
  return json;
}

Environment environment_from(const Json& json) {
  Environment environment{properties_from(json)};
  FieldReader reader{json};
  reader.optional("libraries", environment.libraries);
  reader.optional("settings", environment.settings);
  reader.optional("build_ids", environment.build_ids);
  // The worker of an earlier release sends them all as they are.
  environment.settings = values_to_keep(std::move(environment.settings));
  return environment;
}

// One array per member, which is a tenth the size of one object per span.
Json spans_json(const std::vector<Span>& spans) {
  const auto column = [&](auto member) {
    Json values = Json::array();
    for (const Span& span : spans) values.push_back(span.*member);
    return values;
  };
  return {{"row", column(&Span::row)},
          {"lane", column(&Span::lane)},
          {"start_ns", column(&Span::start)},
          {"duration_ns", column(&Span::duration)},
          {"self_ns", column(&Span::self)}};
}

int64_t time_from(const Json& json) {
  constexpr double kLongest = 9e18;
  if (json.get<double>() < 0 || json.get<double>() > kLongest) fail("a time is out of range");
  return json.get<int64_t>();
}

std::vector<Span> spans_from(const Json& json, const Case& owner) {
  std::vector<Span> spans(json.at("row").size());
  for (size_t i = 0; i < spans.size(); ++i) {
    spans[i] = {json.at("row").at(i), json.at("lane").at(i), json.at("start_ns").at(i),
                time_from(json.at("duration_ns").at(i)), time_from(json.at("self_ns").at(i))};
    if (spans[i].row >= owner.info.rows.size() || spans[i].lane >= owner.lanes.size()) {
      fail("a span has no row or no lane");
    }
  }
  return spans;
}

// JSON has no NaN; it is written as null.
std::vector<float> floats_from(const Json& json) {
  std::vector<float> values;
  for (const Json& value : json) values.push_back(value.is_null() ? NAN : value.get<float>());
  return values;
}

std::vector<OutputSample> outputs_from(const Json& json) {
  std::vector<OutputSample> outputs;
  for (const Json& output : json) {
    outputs.push_back({output.at("shape"), floats_from(output.at("values")),
                       floats_from(output.value("extremes", Json::array()))});
    outputs.back().not_finite = output.value(
        "not_finite", std::ranges::count_if(outputs.back().values,
                                            [](float value) { return !std::isfinite(value); }));
    FieldReader{output}.optional("top_class", outputs.back().top_class);
  }
  return outputs;
}

Json outputs_json(const std::vector<OutputSample>& outputs) {
  Json json = Json::array();
  for (const OutputSample& output : outputs) {
    FieldWriter writer{json.emplace_back(Json{{"shape", output.shape}, {"values", output.values}})};
    writer.optional("extremes", output.extremes);
    writer.optional("not_finite", output.not_finite);
    writer.optional("top_class", output.top_class);
  }
  return json;
}

Json details_json(const CaseInfo& info) {
  Json json = {{"rows", info.rows}, {"outputs", outputs_json(info.outputs)}};
  FieldWriter{json}.optional("buffers", info.buffers);
  for (const Probe& probe : info.probes)
    json["probes"].push_back(
        {{"inputs", probe.inputs_digest}, {"outputs", outputs_json(probe.outputs)}});
  return json;
}

void agreement_fields(auto& ranked, auto visit) {
  visit.named("verdict", ranked.outputs.verdict, kOutputsVerdicts);
  visit.required("difference", ranked.outputs.difference);
  visit.required("tolerance", ranked.outputs.tolerance);
  visit.optional("fails", ranked.outputs.fails);
  visit.required("top_classes_compared", ranked.classified);
  visit.required("top_classes_alike", ranked.classified_alike);
}

void read_sweep(const Json& document, Result& result) {
  FieldReader{document}.optional("absent", result.absent);
  for (const Json& each : document.value("ranking", Json::array())) {
    RankedCase& ranked = result.ranking.emplace_back(each.get<RankedCase>());
    agreement_fields(ranked, FieldReader{each.at("outputs")});
    if (std::ranges::none_of(result.cases,
                             [&](const Case& own) { return own.info.id == ranked.id; }))
      fail("its ranking names a case that it lacks");
  }
}

}  // namespace

Case case_from(const Json& json) {
  Case result{.info = info_from(json), .lanes = json.at("lanes"), .counters = json.at("counters")};
  for (const Counter& counter : result.counters) {
    if (counter.times.size() != counter.values.size()) fail("a counter is cut short");
  }
  for (const Json& round : json.at("rounds")) {
    std::vector<Iteration>& iterations = result.rounds.emplace_back().iterations;
    for (const Json& iteration : round) {
      iterations.push_back({iteration.at("start_ns"), time_from(iteration.at("duration_ns")),
                            spans_from(iteration.at("spans"), result)});
    }
  }
  if (result.iterations().empty()) fail("a case has no iterations");
  for (const Json& duration : json.value("unprofiled_ns", Json::array()))
    result.rounds[0].unprofiled.push_back(time_from(duration));
  result.outside = spans_from(json.at("outside"), result);
  return result;
}

Json row_json(const Row& row) { return row; }

Row row_from(const Json& json) { return json.get<Row>(); }

Json properties_json(const Properties& properties) {
  Json json = Json::object();
  for (const auto& property : properties) {
    std::visit([&](const auto& value) { json[property.first] = value; }, property.second);
  }
  return json;
}

Properties properties_from(const Json& json) {
  Properties properties;
  for (const auto& [key, value] : json.items()) {
    if (value.is_boolean()) properties[key] = value.get<bool>();
    if (value.is_number_integer()) properties[key] = value.get<int64_t>();
    if (value.is_string()) properties[key] = value.get<std::string>();
  }
  return properties;
}

void write_shard(const std::optional<Shard>& shard, Json& document) {
  if (shard) document["shard"] = *shard;
}

std::optional<Shard> read_shard(const Json& document) {
  if (!document.contains("shard")) return std::nullopt;
  auto shard = document["shard"].get<Shard>();
  if (shard.index < 1 || shard.index > shard.count || shard.count > kMostShards)
    fail("its shard is out of range");
  return shard;
}

void write_sweep(const Result& result, Json& document) {
  for (const RankedCase& ranked : result.ranking)
    agreement_fields(ranked, FieldWriter{document["ranking"].emplace_back(ranked)["outputs"]});
  FieldWriter{document}.optional("absent", result.absent);
}

Json heading_json(const CaseInfo& info) {
  Json json = {{"id", info.id},
               {"config", properties_json(info.config)},
               {"environment", environment_json(info.environment)}};
  json.update(Json(info));
  if (info.traits != implied_traits(info)) json["traits"] = info.traits;
  for (const auto& [name, value] : info.metrics) json[name] = value;
  return json;
}

CaseInfo heading_from(const Json& json) {
  auto info = json.get<CaseInfo>();
  if (info.ticks_per_ns < 1) fail("its unit of time is out of range");
  for (const std::string_view name : stored_metric_names()) {
    if (json.contains(name)) info.metrics[name] = time_from(json.at(name));
  }
  info.id = json.at("id");
  info.config = properties_from(json.at("config"));
  info.environment = environment_from(json.at("environment"));
  info.traits = json.value("traits", implied_traits(info));
  return info;
}

Json info_json(const CaseInfo& info) {
  Json json = heading_json(info);
  json.update(details_json(info));
  return json;
}

CaseInfo info_from(const Json& json) {
  CaseInfo info = heading_from(json);
  info.rows = json.at("rows").get<std::vector<Row>>();
  info.outputs = outputs_from(json.at("outputs"));
  for (const Json& probe : json.value("probes", Json::array()))
    info.probes.push_back({probe.at("inputs"), outputs_from(probe.at("outputs"))});
  FieldReader{json}.optional("buffers", info.buffers);
  for (const BufferLife& buffer : info.buffers) {
    if (std::max({buffer.first_row, buffer.last_row, buffer.owner_row}) >= info.rows.size())
      fail("a buffer has no row");
  }
  return info;
}

Json raw_json(const Case& result) {
  Json json = details_json(result.info);
  json["lanes"] = result.lanes;
  json["counters"] = result.counters;
  json["outside"] = spans_json(result.outside);
  for (const Round& round : result.rounds) {
    for (const int64_t duration : round.unprofiled) json["unprofiled_ns"].push_back(duration);
  }
  Json& rounds = json["rounds"] = Json::array();
  for (const Round& round : result.rounds) {
    Json& iterations = rounds.emplace_back(Json::array());
    for (const Iteration& iteration : round.iterations) {
      iterations.push_back({{"start_ns", iteration.start},
                            {"duration_ns", iteration.duration},
                            {"spans", spans_json(iteration.spans)}});
    }
  }
  return json;
}

Result read_result(const Json& document, const std::string& origin) {
  std::optional<Result> saved =
      kResultFormat.read(document, origin, [](const Json& json) -> std::optional<Result> {
        if (!(json.at("cases").empty() && json.contains("shard")) &&
            !json.at("cases").at(0).contains("rows"))
          return std::nullopt;
        Result result{.shard = read_shard(json)};
        for (const Json& each : json.at("cases")) result.cases.push_back(case_from(each));
        read_sweep(json, result);
        return result;
      });
  if (!saved) {
    fail("'{}' holds only totals, as `--format json` prints them. Save results with `--out FILE`.",
         origin);
  }
  return std::move(*saved);
}

}  // namespace bench
