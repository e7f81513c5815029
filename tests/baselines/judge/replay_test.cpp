// Recorded noise through the judge and the history, with no clock.

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "baselines/history/archive.hpp"
#include "baselines/history/trend.hpp"
#include "harness/gate/history.hpp"
#include "tests/support/recording.hpp"
#include "tests/support/samples.hpp"

namespace bench::test {
namespace {

struct Rates {
  double flagged = 0;
  double undecided = 0;
};

// A planted layer counts as flagged only if no other is.
Rates replay_all(const NoiseRecording& noise, Method method, double network, double layer) {
  const std::vector<std::string> victims = noise.one_percent_layers();
  const size_t stride = network == 1 && layer == 1 ? 1 : 3;
  std::map<Verdict, double> counts;
  double replays = 0;
  for (size_t first = 0; first < noise.round_count(); first += stride, ++replays) {
    const std::string& victim = victims[first % victims.size()];
    const Outcome result =
        noise.replay(method, first, first % 2 == 0,
                     layer > 1 ? Slowdown{{victim, layer}} : Slowdown{{"*", network}});
    const auto blamed = ranked(result.diff.layers, {RowVerdict::slower});
    if (layer == 1 || (blamed.size() == 1 && blamed[0]->name == victim)) ++counts[result.verdict];
  }
  return {counts[Verdict::regression] / replays, counts[Verdict::inconclusive] / replays};
}

class SlowReplay : public testing::Test {
 protected:
  void SetUp() override {
    if (!has_shared()) GTEST_SKIP() << "no shared recordings";
  }
  static NoiseRecording one_thread() { return NoiseRecording(shared("noise/one_thread.csv.gz")); }
};

TEST_F(SlowReplay, PairedReachesItsRates) {
  const NoiseRecording noise = one_thread();
  const Rates unchanged = replay_all(noise, Method::paired, 1, 1);
  EXPECT_LE(unchanged.flagged, 0.01);
  EXPECT_LE(unchanged.undecided, 0.05);
  EXPECT_GE(replay_all(noise, Method::paired, 1.05, 1).flagged, 0.95);
  EXPECT_GE(replay_all(noise, Method::paired, 1, 1.15).flagged, 0.95);
}

TEST_F(SlowReplay, StoredNumbersReachTheirs) {
  const NoiseRecording noise = one_thread();
  const Rates unchanged = replay_all(noise, Method::stored, 1, 1);
  EXPECT_LE(unchanged.flagged, 0.02);
  EXPECT_LE(unchanged.undecided, 0.25);
  EXPECT_GE(replay_all(noise, Method::stored, 1.15, 1).flagged, 0.95);
  EXPECT_GE(replay_all(noise, Method::stored, 1, 1.3).flagged, 0.95);
}

void expect_no_false_alarms(const NoiseRecording& noise) {
  EXPECT_LE(replay_all(noise, Method::paired, 1, 1).flagged, 0.01);
  EXPECT_LE(replay_all(noise, Method::stored, 1, 1).flagged, 0.02);
}

TEST_F(SlowReplay, TwoThreadsRaiseNoFalseAlarms) {
  expect_no_false_alarms(NoiseRecording(shared("noise/two_threads.csv.gz")));
}

TEST(SlowOwnRecording, BurstsOfLoadOnAShortNetworkRaiseNoFalseAlarms) {
  expect_no_false_alarms(NoiseRecording(fixture("noise_under_load.csv.gz")));
}

TEST_F(SlowReplay, HistoryPlacesAStepOfThreePercentAndFindsNothingInFlatSeries) {
  constexpr unsigned kSeries = 200;
  const NoiseRecording noise = one_thread();
  unsigned placed = 0;
  unsigned alarms = 0;
  for (unsigned seed = 0; seed < kSeries; ++seed) {
    const size_t step_at = 10 + (seed % 80);
    const std::vector<HistoryStep> steps =
        analyse_history(simulated_history(noise, 100, step_at, 1.03, seed), "").steps;
    if (steps.size() == 1 && steps[0].after + 1 >= step_at && steps[0].after <= step_at + 1)
      ++placed;
    const Trend flat = analyse_history(simulated_history(noise, 100, 100, 1, kSeries + seed), "");
    if (flat.has_drifted() || !flat.steps.empty()) ++alarms;
  }
  EXPECT_GE(placed, kSeries * 19 / 20);
  EXPECT_LE(alarms, kSeries / 20);
  RecordProperty("placed", static_cast<int>(placed));
  RecordProperty("alarms", static_cast<int>(alarms));
}

Record total_record(RecordKind kind, int base, double ratio) {
  return {kind,
          "net",
          "2026",
          "",
          "",
          Verdict::pass,
          std::to_string(base),
          std::to_string(base + 1),
          16,
          {{Level::total, "total", std::log(ratio), 0.003, 0.03}}};
}

TEST(History, TenAcceptedStepsOfOnePercentShowAsTenAgainstThePin) {
  std::vector<Record> records;
  for (int step = 0; step < 10; ++step) {
    records.insert(records.end(), {total_record(RecordKind::run, step, 1.01),
                                   total_record(RecordKind::link, step, 1.01)});
  }
  const Trend chained = analyse_history(records, "0");
  EXPECT_TRUE(chained.has_drifted());
  EXPECT_NEAR(chained.rows[0].drift.value_or(Drift()).ratio, 1.105, 0.001);
  EXPECT_FALSE(analyse_history(records, "9").has_drifted());

  records.push_back(total_record(RecordKind::pinned, 0, 1.1));
  EXPECT_NEAR(analyse_history(records, "0").rows[0].drift.value_or(Drift()).ratio, 1.1, 1e-9);
}

TEST(History, DriftIsCheckedOnlyIfTheNewestRunShowsIt) {
  const ScratchFolder folder;
  const Store store(folder.path());
  const std::string pin(64, 'a');
  const Path file = store.save(store.lock(), {steady_side({{"a", "A", 1}}, 2), pin}, {});
  store.pin(store.lock(), file, {LogAction::pin});
  const auto add = [&](const char* date, double ratio, double error, Verdict verdict) {
    Record record = total_record(RecordKind::run, 0, ratio);
    record.date = date;
    record.base_build = pin;
    record.verdict = verdict;
    record.rows[0].standard_error = error;
    if (error == 0) record.rows.clear();
    add_record(store, record);
    std::vector<std::string> faults;
    return trend_in(store, store.history_of("net"), faults).value_or(Trend());
  };
  EXPECT_EQ(drift_verdict(add("2020-01-01", 1, 0.003, Verdict::pass)), Verdict::pass);
  EXPECT_EQ(add("2020-01-02", 6, 0, Verdict::regression).gap, DriftGap::unpaired);
  const Trend wide = add("2020-01-03", 1.08, 0.055, Verdict::inconclusive);
  EXPECT_EQ(drift_verdict(wide), Verdict::inconclusive);
  EXPECT_EQ(wide.unchecked_runs, 2);
  EXPECT_EQ(drift_verdict(add("2999-01-01", 1, 0.003, Verdict::pass)), Verdict::inconclusive);
  EXPECT_EQ(drift_verdict(add("2020-01-04", 6, 0.003, Verdict::regression)), Verdict::regression);
}

TEST(History, NothingIsJudgedAcrossABaselineThatNoLinkLeadsTo) {
  std::vector<Record> records(10, total_record(RecordKind::run, 0, 1));
  records.insert(records.end(), 10, total_record(RecordKind::run, 7, 1.2));
  EXPECT_THAT(analyse_history(records, "").steps, testing::IsEmpty());
}

}  // namespace
}  // namespace bench::test
