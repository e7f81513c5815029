#include "harness/gate/history.hpp"

#include <fmt/format.h>

#include "baselines/history/archive.hpp"
#include "harness/gate/gate.hpp"
#include "harness/system/machine.hpp"
#include "harness/system/provenance.hpp"
#include "reports/explanations.hpp"

namespace bench {
namespace {

Record dated_record(RecordKind kind, const Outcome& comparison) {
  Record record = record_of(kind, comparison);
  record.date = utc_now();
  record.commit = current_commit();
  record.machine = fmt::format("{} x{}", this_machine().cpu, this_machine().cores);
  record.base_build = comparison.evidence.reference_build;
  constexpr size_t kMostCauses = 6;
  if (const auto slower = failing(comparison.diff.layers);
      !slower.empty() && !slower[0]->causes.empty() &&
      std::ranges::count(comparison.diff.differences, slower[0]->causes[0]) == 0)
    record.causes = {fmt::format("in {}: {}", slower[0]->name, cause_text(slower[0]->causes[0]))};
  std::ranges::move(cause_texts(comparison.diff.differences), std::back_inserter(record.causes));
  record.causes.resize(std::min(record.causes.size(), kMostCauses));
  return record;
}

}  // namespace

void record_run(const Store& store, const Outcome& result) {
  add_record(store, dated_record(RecordKind::run, result));
}

void record_drift(const Store& store, Outcome& result, const WorkerSpec& head,
                  JudgeOptions options) {
  constexpr size_t kDriftRounds = 8;
  const std::optional<Baseline> pinned = Store::load(store.pin_of(result.id));
  if (!pinned || pinned->build == result.evidence.reference_build) return;
  options.fewest_rounds = kDriftRounds;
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

Trend trend_in(const Store& store, const std::vector<Record>& records) {
  const std::optional<Baseline> pinned = Store::load(store.pin_of(records.at(0).id));
  Trend trend = analyse_history(records, store.pinned_build(records[0].id));
  for (const LogEntry& entry : pinned ? pinned->log : std::vector<LogEntry>()) {
    if (entry.action == LogAction::pin) trend.pin_date = entry.date;
  }
  return trend;
}

}  // namespace bench
