#include "baselines/formats/comparison_file.hpp"

#include "baselines/formats/json.hpp"
#include "baselines/formats/result_file.hpp"
#include "baselines/formats/samples_file.hpp"

namespace bench {

void fields(MaybeConst<FunctionChange> auto& function, auto& visit) {
  visit.required("name", function.name);
  visit.required("library", function.library);
  visit.required("base_ms", function.base_ms);
  visit.required("head_ms", function.head_ms);
  visit.optional("line", function.line);
  visit.optional("under", function.under);
}

void fields(MaybeConst<StackChange> auto& stack, auto& visit) {
  visit.required("frames", stack.frames);
  visit.required("base_ms", stack.base_ms);
  visit.required("head_ms", stack.head_ms);
}

void fields(MaybeConst<Percentile> auto& percentile, auto& visit) {
  visit.required("percent", percentile.percent);
  visit.required("base_ms", percentile.base_ms);
  visit.required("head_ms", percentile.head_ms);
}

void fields(MaybeConst<Change> auto& change, auto& visit) {
  visit.optional("name", change.name);
  visit.optional("base_name", change.base_name);
  visit.optional("op", change.op);
  visit.required("base_ms", change.base_ms);
  visit.required("head_ms", change.head_ms);
  visit.required("ratio", change.ratio);
  visit.required("low", change.low);
  visit.required("high", change.high);
  visit.named("verdict", change.verdict, kRowVerdicts);
  visit.required("limit", change.limit);
  visit.required("detectable", change.detectable);
  visit.optional("standard_error", change.standard_error);
  visit.optional("exceeds_limit", change.exceeds_limit);
  visit.optional("functions", change.functions);
}

void fields(MaybeConst<OutputsCheck> auto& outputs, auto& visit) {
  visit.named("verdict", outputs.verdict, kOutputsVerdicts);
  visit.optional("difference", outputs.difference);
  visit.optional("tolerance", outputs.tolerance);
  visit.optional("fails", outputs.fails);
  visit.named("change", outputs.change, kOutputsChanges);
}

void fields(MaybeConst<Outcome> auto& each, auto& visit) {
  visit.required("id", each.id);
  visit.named("verdict", each.verdict, kVerdicts);
  visit.required("warnings", each.warnings);
  visit.required("base_rounds", each.evidence.base_rounds);
  visit.required("head_rounds", each.evidence.head_rounds);
  visit.required("seconds", each.evidence.seconds);
  visit.optional("iterations", each.evidence.iterations);
  visit.optional("longest_round", each.evidence.longest_round);
  visit.optional("one_thread", each.evidence.is_on_one_thread);
  visit.optional("percentiles", each.diff.percentiles);
  visit.optional("reproduce", each.reproduce);
  visit.optional("accept", each.accept);
  visit.optional("waiver", each.waiver);
  visit.optional("waivers", each.diff.waivers);
  visit.optional("stacks", each.diff.stacks);

  visit.always("outputs", each.diff.outputs);
}

namespace {

constexpr const char* kSharedCore = "shared_core";
constexpr const char* kProcesses = "processes";
constexpr const char* kReferenceBuildKey = "reference_build";

Json causes_json(const std::vector<Cause>& causes, const Wording& wording) {
  Json json = Json::array();
  for (const Cause& cause : causes) json.push_back(wording.cause(cause));
  return json;
}

std::vector<Cause> causes_from(const Json& json) {
  std::vector<Cause> causes;
  for (const Json& words : json) causes.push_back({Cause::Kind::recorded, words});
  return causes;
}

Json change_json(const Change& change, const Wording& wording) {
  Json json = change;
  json["causes"] = causes_json(change.causes, wording);
  return json;
}

Change change_from(const Json& json) {
  auto change = json.get<Change>();
  change.causes = causes_from(json.at("causes"));
  return change;
}

// Scripts may count on each key, even where nothing was measured.
Json metric_json(const Metric& metric, const Diff& diff, const Wording& wording) {
  const auto found = std::ranges::find(diff.metrics, &metric, &MetricChange::metric);
  const MetricChange each = found == diff.metrics.end() ? MetricChange() : *found;
  const Change& change = each.change;
  Json json = metric.unit == Unit::nanoseconds
                  ? change_json(change, wording)
                  : Json{{"base_bytes", std::llround(1e6 * change.base_ms)},
                         {"head_bytes", std::llround(1e6 * change.head_ms)},
                         {"verdict", name_of(kRowVerdicts, change.verdict)},
                         {"ratio", change.ratio},
                         {"limit", change.limit}};
  FieldWriter{json}.optional("decides", each.decides);
  return json;
}

MetricChange metric_from(const Metric& metric, const Json& json) {
  const bool decides = json.value("decides", metric.is_fixed);
  if (metric.unit == Unit::nanoseconds) return {&metric, change_from(json), decides};
  Change change{.name = std::string(metric.title),
                .base_ms = to_ms(json.at("base_bytes").get<double>()),
                .head_ms = to_ms(json.at("head_bytes").get<double>()),
                .ratio = json.at("ratio"),
                .limit = json.value("limit", metric.default_limit)};
  FieldReader{json}.named("verdict", change.verdict, kRowVerdicts);
  return {&metric, change, decides};
}

const char* turns_of(const Evidence& evidence) {
  if (evidence.overlap == Overlap::shared_core) return kSharedCore;
  return evidence.overlap == Overlap::apart || evidence.head.info.traits.is_timed_whole
             ? kProcesses
             : "iterations";
}

Json outcome_json(const Outcome& each, RawSamples raw, const Wording& wording) {
  const Evidence& evidence = each.evidence;
  const Diff& found = each.diff;
  Json json = each;
  json["method"] = method_name(evidence.method);
  if (each.verdict == Verdict::inconclusive) json["doubt"] = name_of(kDoubts, each.doubt);
  if (evidence.method == Method::paired) json["turns"] = turns_of(evidence);
  for (const Reason& reason : evidence.pairing) json["pairing"].push_back(wording.reason(reason));
  if (found.plain) json["plain"] = change_json(*found.plain, wording);
  json["summary"] = wording.summary(each);
  if (each.reason) json["reason"] = wording.reason(each.reason);
  if (each.reason.kind == Reason::Kind::no_baseline) json["baseline"] = "missing";
  if (each.reason.kind == Reason::Kind::first_baseline) json["baseline"] = "recorded";
  json["differences"] = causes_json(found.differences, wording);

  json["not_checked"] = wording.not_checked(each);
  json["warnings"] = wording.warnings(each);
  json["total"] = change_json(found.total.value_or(Change()), wording);
  for (const Metric& metric : metrics()) json[metric.key] = metric_json(metric, found, wording);
  for (const auto& [key, rows] :
       {std::pair("ops", &found.ops), std::pair("layers", &found.layers)}) {
    json[key] = Json::array();
    for (const Change& change : *rows) json[key].push_back(change_json(change, wording));
  }
  for (const auto& [key, side] :
       {std::pair("base", &evidence.base), std::pair("head", &evidence.head)}) {
    if (side->round_count() == 0) continue;
    json[key] = raw == RawSamples::with ? samples_json(*side, Detail::iterations)
                                        : heading_json(side->info);
  }
  if (!evidence.reference_build.empty())
    json["base"]["environment"][kReferenceBuildKey] = evidence.reference_build;
  return json;
}

Outcome outcome_from(const Json& json) {
  auto each = json.get<Outcome>();
  Evidence& evidence = each.evidence;
  Diff& found = each.diff;
  for (const Method method : {Method::stored, Method::files, Method::identical}) {
    if (json.at("method") == method_name(method)) evidence.method = method;
  }

  if (json.value("turns", "") == kSharedCore) evidence.overlap = Overlap::shared_core;
  if (json.value("turns", "") == kProcesses) evidence.overlap = Overlap::apart;
  for (const Json& words : json.value("pairing", Json::array()))
    evidence.pairing.push_back({Reason::Kind::recorded, words});
  if (json.contains("plain")) found.plain = change_from(json["plain"]);
  if (json.contains("reason")) each.reason = {Reason::Kind::recorded, json["reason"]};
  // Earlier releases did not say.
  if (!json.contains("baseline"))
    each.doubt = find_named(kDoubts, json.value("doubt", "precision"), "doubt").value;
  found.differences = causes_from(json.at("differences"));
  const auto was_compared = [&](std::string_view key) {
    return json.contains(key) && json.at(key).at("ratio") > 0;
  };
  if (was_compared("total")) found.total = change_from(json.at("total"));
  for (const Metric& metric : metrics()) {
    if (was_compared(metric.key)) found.metrics.push_back(metric_from(metric, json.at(metric.key)));
  }
  for (const Json& words : json.value("not_checked", Json::array())) {
    if (words != each.reason.name) each.not_checked.push_back({Reason::Kind::recorded, words});
  }
  if (json.contains("baseline"))
    each.reason = {json["baseline"] == "recorded" ? Reason::Kind::first_baseline
                                                  : Reason::Kind::no_baseline};
  for (const Json& row : json.at("ops")) found.ops.push_back(change_from(row));
  for (const Json& row : json.at("layers")) found.layers.push_back(change_from(row));
  for (const auto& [key, side] :
       {std::pair("base", &evidence.base), std::pair("head", &evidence.head)}) {
    if (!json.contains(key)) continue;
    *side = json[key].contains("rows") ? samples_from(json[key]) : Samples{heading_from(json[key])};
  }
  if (const auto fact = evidence.base.info.environment.facts.extract(kReferenceBuildKey))
    evidence.reference_build = property_text(fact.mapped());
  return each;
}

}  // namespace

std::string comparison_text(const Comparison& comparison, RawSamples raw, const Wording& wording) {
  Json json = kComparisonFormat.header();
  const Verdict verdict = comparison.verdict();
  json["verdict"] = name_of(kVerdicts, verdict == Verdict::error ? Verdict::inconclusive : verdict);
  write_shard(comparison.shard, json);
  for (const Outcome& each : comparison.skipped)
    json["skipped"].push_back({{"id", each.id}, {"reason", wording.reason(each.reason)}});
  json["not_checked"] = Json::array();
  for (const auto* outcomes : {&comparison.cases, &comparison.skipped}) {
    for (const Outcome& each : *outcomes) {
      for (const std::string& words : wording.not_checked(each))
        json["not_checked"].push_back(each.id + ": " + words);
    }
  }
  json["cases"] = Json::array();
  for (const Outcome& each : comparison.cases)
    json["cases"].push_back(outcome_json(each, raw, wording));
  return json_text(json);
}

Comparison read_comparison(const Json& document, const std::string& origin) {
  return kComparisonFormat.read(document, origin, [](const Json& json) {
    Comparison comparison{.shard = read_shard(json)};
    for (const Json& each : json.at("cases")) comparison.cases.push_back(outcome_from(each));
    for (const Json& each : json.value("skipped", Json::array()))
      comparison.add(
          {each.at("id"), Verdict::skipped, {Reason::Kind::recorded, each.at("reason")}});
    return comparison;
  });
}

}  // namespace bench
