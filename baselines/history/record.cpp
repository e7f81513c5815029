#include "baselines/history/record.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "baselines/formats/json.hpp"

namespace bench {
namespace {

constexpr std::array<Named<RecordKind>, 3> kRecordKinds = {
    {{"run", RecordKind::run}, {"link", RecordKind::link}, {"pinned", RecordKind::pinned}}};

// A record is kept for years, and five decimals are far below any noise.
double rounded(double value) { return std::round(value * 1e5) / 1e5; }

// Earlier releases kept one layer's cause, as "in LAYER: CAUSE" before those of the case.
void return_cause_to_its_layer(Record& record) {
  for (RowRatio& row : record.rows) {
    if (record.causes.empty() || !record.causes[0].starts_with("in ")) return;
    const std::string opening = "in " + row.name + ": ";
    if (row.level != Level::layer || !record.causes[0].starts_with(opening)) continue;
    row.cause = record.causes[0].substr(opening.size());
    record.causes.erase(record.causes.begin());
  }
}

}  // namespace

void fields(MaybeConst<Record> auto& record, auto& visit) {
  visit.named("kind", record.kind, kRecordKinds);
  visit.required("id", record.id);
  visit.required("date", record.date);
  visit.required("commit", record.commit);
  visit.required("machine", record.machine);
  visit.named("verdict", record.verdict, kVerdicts);
  visit.optional("base_build", record.base_build);
  visit.optional("head_build", record.head_build);
  visit.required("rounds", record.rounds);
  visit.optional("causes", record.causes);
  visit.optional("reason", record.reason);
  visit.optional("flags", record.flags);
}

const Metric* metric_of_row(Level level, const std::string& name) {
  if (level != Level::op || !name.starts_with('(') || !name.ends_with(')')) return nullptr;
  const auto found = std::ranges::find(metrics(), std::string_view(name).substr(1, name.size() - 2),
                                       &Metric::title);
  return found == metrics().end() ? nullptr : &*found;
}

Record record_of(RecordKind kind, const Outcome& comparison) {
  constexpr int64_t kFewestRounds = 3;
  Record record{.kind = kind,
                .id = comparison.id,
                .verdict = comparison.verdict,
                .rounds = comparison.evidence.head_rounds};
  const auto add = [&](Level level, const Change& change) {
    if (change.standard_error <= 0 || record.rounds < kFewestRounds) return;
    record.rows.push_back({level, change.name, std::log(change.ratio), change.standard_error,
                           change.limit, change.head_ms});
  };
  if (comparison.diff.total) add(Level::total, *comparison.diff.total);
  for (auto [metric, change, decides] : comparison.diff.metrics) {
    // A plan is exact, and every row needs some error.
    constexpr double kErrorOfAPlan = 1e-4;
    if (metric->planned != nullptr && !record.rows.empty() && change.ratio > 0)
      change.standard_error = kErrorOfAPlan;
    change.name = "(" + change.name + ")";
    if (decides) add(Level::op, change);
  }
  for (const Change& change : comparison.diff.ops) add(Level::op, change);
  for (const Change& change : comparison.diff.layers) add(Level::layer, change);
  return record;
}

Json record_json(const Record& record) {
  Json json = kRecordFormat.header();
  json.update(Json(record));
  json["rows"] = Json::array();
  for (const RowRatio& row : record.rows) {
    json["rows"].push_back({name_of(kLevels, row.level), row.name, rounded(row.log_ratio),
                            rounded(row.standard_error), rounded(row.limit)});
    if (row.head_ms > 0 || !row.cause.empty()) json["rows"].back().push_back(rounded(row.head_ms));
    if (!row.cause.empty()) json["rows"].back().push_back(row.cause);
  }
  return json;
}

Record read_record(const Json& document, const std::string& origin) {
  return kRecordFormat.read(document, origin, [](const Json& json) {
    auto record = json.get<Record>();
    for (const Json& row : json.at("rows")) {
      record.rows.push_back({find_named(kLevels, row.at(0).get<std::string>(), "level").value,
                             row.at(1), row.at(2), row.at(3), row.at(4),
                             row.size() > 5 ? row[5].get<double>() : 0,
                             row.size() > 6 ? row[6].get<std::string>() : ""});
      if (record.rows.back().standard_error <= 0 || record.rounds < 2)
        fail("a ratio has no error or too few rounds");
    }
    return_cause_to_its_layer(record);
    return record;
  });
}

}  // namespace bench
