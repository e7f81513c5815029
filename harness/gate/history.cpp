#include "harness/gate/history.hpp"

#include <fmt/format.h>

#include "base/mask.hpp"
#include "baselines/history/archive.hpp"
#include "harness/gate/gate.hpp"
#include "harness/system/machine.hpp"
#include "harness/system/provenance.hpp"
#include "reports/explanations.hpp"
#include "reports/headline.hpp"

namespace bench {
namespace {

Record dated_record(RecordKind kind, const Outcome& comparison) {
  Record record = record_of(kind, comparison);
  record.date = utc_now();
  record.commit = current_commit();
  record.machine = fmt::format("{} x{}", this_machine().cpu, this_machine().cores);
  record.base_build = comparison.evidence.reference_build;
  constexpr size_t kMostCauses = 6;
  record.causes = cause_texts(comparison.diff.differences);
  record.causes.resize(std::min(record.causes.size(), kMostCauses));
  for (const Change& layer : comparison.diff.layers) {
    const std::vector<std::string> causes = own_cause_texts(layer, comparison);
    if (causes.empty()) continue;
    const auto row = std::ranges::find_if(record.rows, [&](const RowRatio& each) {
      return each.level == Level::layer && each.name == layer.name;
    });
    if (row != record.rows.end()) {
      row->cause = causes[0];
    } else if (layer.fails() && record.causes.size() < kMostCauses) {
      // A new layer has no ratio, and so no row.
      record.causes.push_back(fmt::format("{}: {}", layer.name, causes[0]));
    }
  }
  record.reason = deciding_reason(comparison);
  return record;
}

// On the kind of machine where it is not known, and since the pin was set. Counts only the last
// few, since each takes an analysis.
size_t unchecked_runs(std::vector<Record> records, const Trend& now, const std::string& pin) {
  constexpr size_t kMostCounted = 10;
  if (now.is_drift_checked() || !now.is_pinned) return 0;
  if (now.gap == DriftGap::bad_records) return SIZE_MAX;
  std::erase_if(records, [&](const Record& record) {
    return record.kind != RecordKind::link && record.machine != now.drift_machine;
  });
  const bool is_alone = now.kinds.size() == 1;
  const auto runs = static_cast<size_t>(std::ranges::count_if(records, [&](const Record& record) {
    return record.kind == RecordKind::run && (is_alone || record.date >= now.pin_date);
  }));
  for (size_t count = 1; count <= std::min(kMostCounted, runs); ++count) {
    while (records.back().kind != RecordKind::run) records.pop_back();
    records.pop_back();
    if (analyse_history(records, pin).is_drift_checked()) return count;
  }
  return runs;
}

}  // namespace

void record_run(const Store& store, const Outcome& result, const std::string& flags) {
  Record record = dated_record(RecordKind::run, result);
  record.flags = the_mask()->pasteable(flags);
  add_record(store, record);
}

void record_drift(const Store& store, Outcome& result, const WorkerSpec& head,
                  JudgeOptions options) {
  constexpr size_t kDriftRounds = 8;
  const std::optional<Baseline> pinned = Store::load(store.pin_of(result.id));
  if (!pinned || pinned->build == result.evidence.reference_build) return;
  options.fewest_rounds = kDriftRounds;
  options.names_functions = false;
  options.policy.waivers.clear();
  options.policy.fail_on = Level::total;
  const auto attempt = compare_with_build(store, *pinned, head, options);
  if (const auto* drift = std::get_if<Outcome>(&attempt)) {
    add_record(store, dated_record(RecordKind::pinned, *drift));
  } else {
    result.warnings.push_back("drift was not measured, for lack of the pinned build: " +
                              std::get<UnusableBuild>(attempt).message);
  }
}

void record_link(const Store& store, const Outcome& change, const std::string& new_build) {
  Record link = dated_record(RecordKind::link, change);
  link.head_build = new_build;
  if (!link.rows.empty() && link.base_build != link.head_build) add_record(store, link);
}

Verdict drift_verdict(const Trend& trend) {
  if (trend.has_drifted()) return Verdict::regression;
  return trend.is_drift_checked() || !trend.is_pinned ? Verdict::pass : Verdict::inconclusive;
}

std::optional<Trend> trend_in(const Store& store, const Path& folder,
                              std::vector<std::string>& faults) {
  // Clocks of runners differ a little.
  const std::string latest = utc_now(std::chrono::minutes(10));
  const size_t known_faults = faults.size();
  std::vector<Record> records = read_records(folder, faults);
  if (records.empty()) return std::nullopt;
  const std::string id = records[0].id;
  const bool has_future =
      std::erase_if(records, [&](const Record& record) { return record.date > latest; }) > 0;
  const std::optional<Baseline> pinned = Store::load(store.pin_of(id));
  Trend trend = analyse_history(records, store.pinned_build(id));
  trend.id = id;
  if (has_future || faults.size() > known_faults) trend.gap = DriftGap::bad_records;
  for (const LogEntry& entry : pinned ? pinned->log : std::vector<LogEntry>()) {
    if (entry.action == LogAction::pin) trend.pin_date = entry.date;
  }
  trend.unchecked_runs = unchecked_runs(std::move(records), trend, store.pinned_build(id));
  return trend;
}

}  // namespace bench
