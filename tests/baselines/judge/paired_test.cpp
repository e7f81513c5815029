#include <random>

#include <gmock/gmock.h>

#include "baselines/judge/functions.hpp"
#include "baselines/judge/judge.hpp"
#include "baselines/judge/paired.hpp"
#include "reports/explanations.hpp"
#include "reports/headline.hpp"
#include "tests/support/samples.hpp"

namespace bench::test {
namespace {

// Rounds of 11 iterations with a little noise. `factor` gives the head's by round and iteration.
std::vector<PairedRound> rounds_of(size_t count,
                                   const std::function<double(size_t, size_t)>& factor) {
  std::vector<PairedRound> rounds(count);
  for (size_t round = 0; round < count; ++round) {
    for (size_t at = 0; at < 11; ++at) {
      rounds[round].base.push_back(1000);
      rounds[round].head.push_back((997 + static_cast<double>((round + (3 * at)) % 7)) *
                                   factor(round, at));
    }
  }
  return rounds;
}

TEST(Paired, ACostThatStrikesOneIterationInTenFails) {
  const auto rounds = rounds_of(8, [](size_t /*round*/, size_t at) { return at == 9 ? 2 : 1; });
  for (const bool is_total : {true, false}) {
    const Change change =
        compare_paired(rounds, 1000, {.limit = 0.03, .alpha = 1e-4, .is_total = is_total});
    EXPECT_EQ(change.verdict, RowVerdict::slower);
    EXPECT_NEAR(change.ratio, 12.0 / 11, 0.002);
    EXPECT_EQ(change.causes.at(0).kind, Cause::Kind::intermittent);
  }
}

TEST(Paired, OneInterruptionHoldsUpTheTotalButFailsNothing) {
  const auto once = [](size_t round, size_t at) { return round == 0 && at == 9 ? 4 : 1; };
  const RowThreshold total{.limit = 0.03, .alpha = 1e-3, .is_total = true};
  EXPECT_EQ(compare_paired(rounds_of(4, once), 1000, total).verdict, RowVerdict::unclear);
  EXPECT_EQ(compare_paired(rounds_of(12, once), 1000, total).verdict, RowVerdict::same);
  EXPECT_EQ(compare_paired(rounds_of(4, once), 1000, {.limit = 0.03, .alpha = 1e-3}).verdict,
            RowVerdict::same);
}

TEST(Paired, IterationsThatLostACoreBlurNoUsualTimeAndHideNoSum) {
  const RowThreshold total{.limit = 0.03, .alpha = 1e-3, .is_total = true, .may_lose_cores = true};
  auto rounds = rounds_of(6, [](size_t /*round*/, size_t /*at*/) { return 1.05; });
  for (size_t round = 0; round < rounds.size(); ++round) {
    for (size_t at = 0; at < 6; ++at)
      (round % 2 == 0 ? rounds[round].base : rounds[round].head)[at] *= 2;
  }
  EXPECT_EQ(compare_paired(rounds, 1000, total).verdict, RowVerdict::slower);
  const auto most_are_slow = [](size_t /*round*/, size_t at) { return at < 6 ? 2 : 1; };
  EXPECT_EQ(compare_paired(rounds_of(6, most_are_slow), 1000, total).verdict, RowVerdict::slower);
}

TEST(Paired, ShortRoundsDoNotThinOutWhatALongOneShowed) {
  std::vector<PairedRound> rounds =
      rounds_of(200, [](size_t /*round*/, size_t /*at*/) { return 1; });
  rounds[3] = {std::vector<double>(160, 1000), std::vector<double>(160, 1000)};
  std::fill(rounds[3].head.begin() + 100, rounds[3].head.end(), 1600);
  const Change change =
      compare_paired(rounds, 1000, {.limit = 0.03, .alpha = 1e-3, .is_total = true});
  EXPECT_EQ(change.verdict, RowVerdict::unclear);
  EXPECT_TRUE(change.needs_long_rounds);
}

TEST(Paired, OneLongRoundDoesNotOutweighTheOthers) {
  std::vector<PairedRound> rounds =
      rounds_of(12, [](size_t /*round*/, size_t /*at*/) { return 1.2; });
  rounds[0] = {std::vector<double>(500, 1000), std::vector<double>(500, 1000)};
  EXPECT_NEAR(compare_paired(rounds, 1000, {.limit = 0.03, .alpha = 1e-3}).ratio, 1.2, 0.02);
}

TEST(Paired, ACoarseClockThatAlwaysAgreesProvesNoTinySlowdown) {
  const std::vector rounds(4, PairedRound{{1000, 1000}, {1002, 1002}});
  EXPECT_EQ(compare_paired(rounds, 1000, {.limit = 0.001, .alpha = 1e-3}).verdict,
            RowVerdict::unclear);
}

TEST(Paired, ARareCostThatOnlySomeRoundsMeetFails) {
  const auto rounds =
      rounds_of(60, [](size_t round, size_t at) { return round % 3 == 0 && at % 3 == 0 ? 2 : 1; });
  EXPECT_EQ(compare_paired(rounds, 1000, {.limit = 0.03, .alpha = 1e-3, .is_total = true}).verdict,
            RowVerdict::slower);
}

TEST(Paired, ARowThatMissesARoundIsJudgedByTheOthers) {
  const Samples base = steady_side({{"a", "A", 50}, {"b", "B", 5}}, 8);
  Samples head = steady_side({{"a", "A", 50}, {"b", "B", 7}}, 8, 0.002, 2);
  head.whole[1][2] = head.self[1][2] = {};
  EXPECT_EQ(judge(base, head, Method::paired, {}).outcome.diff.layers[1].verdict,
            RowVerdict::slower);
}

// It looks after every round and stops at the first verdict, as a gate may.
std::map<RowVerdict, int> sequential_verdicts(double ratio, double deviation, double alpha) {
  std::mt19937 random(1);
  std::normal_distribution noise(std::log(ratio), deviation);
  std::map<RowVerdict, int> counts;
  for (int trial = 0; trial < 2000; ++trial) {
    std::vector<double> series;
    RowVerdict verdict = RowVerdict::unclear;
    while (series.size() < 30 && verdict == RowVerdict::unclear) {
      series.push_back(noise(random));
      verdict = test_series(series, 0.03, alpha).verdict;
    }
    ++counts[verdict];
  }
  return counts;
}

TEST(SequentialTest, KeepsBothItsRisksUnderAnyStopping) {
  for (const double deviation : {0.013, 0.1}) {
    EXPECT_LE(sequential_verdicts(1.03, deviation, 1e-4)[RowVerdict::same], 2000 * kFalsePassRisk);
    EXPECT_LE(sequential_verdicts(1, deviation, 0.01)[RowVerdict::slower], 20);
  }
  EXPECT_GE(sequential_verdicts(1, 0.013, 1e-4)[RowVerdict::same], 1990);
  EXPECT_GE(sequential_verdicts(1.05, 0.013, 1e-4)[RowVerdict::slower], 1990);
}

TEST(Paired, ACaseWithOneRowHasOneLimit) {
  const auto verdict = [](double ms, const Policy& policy) {
    return judge(steady_side({{"step", "step", 100}}, 8),
                 steady_side({{"step", "step", ms}}, 8, 0.002, 2), Method::paired, policy)
        .outcome.verdict;
  };
  EXPECT_EQ(verdict(113, {.thresholds = {0.25}}), Verdict::pass);
  EXPECT_EQ(verdict(130, {.thresholds = {0.25}}), Verdict::regression);
  EXPECT_EQ(verdict(105, {.only_layer = "step"}), Verdict::regression);
}

TEST(Paired, AReferenceThatGotMuchSlowerThanRecordedGivesNoPass) {
  const Samples side = steady_side({{"a", "A", 10}}, 8);
  EXPECT_EQ(judge(side, side, Method::paired, {}, {.recorded_ns = 7e6}).outcome.verdict,
            Verdict::pass);
  EXPECT_EQ(judge(side, side, Method::paired, {}, {.recorded_ns = 6.5e6}).outcome.reason.kind,
            Reason::Kind::reference_slower);
}

TEST(Paired, ProcessesThatDisagreeAreNotClearedByTheirManyIterations) {
  const auto rounds =
      rounds_of(4, [](size_t round, size_t /*at*/) { return round % 2 == 0 ? 1.03 : 0.97; });
  EXPECT_EQ(compare_paired(rounds, 1000, {.limit = 0.03, .alpha = 1e-3}).verdict,
            RowVerdict::unclear);
}

Outcome judged(double large, double small, const Policy& policy) {
  return judge(steady_side({{"large", "Convolution", 99}, {"small", "Convolution", 1}}, 8),
               steady_side({{"large", "Convolution", 99 * large}, {"small", "Convolution", small}},
                           8, 0.002, 2),
               Method::paired, policy)
      .outcome;
}

TEST(Paired, ARowThatWasClearStaysSoUnlessItsEstimateGrows) {
  const auto after_noisy_rounds = [](double ratio) {
    std::vector<PairedRound> rounds(4, {std::vector(11, 1e6), std::vector(11, 1e6)});
    for (const double luck : {1.2, 1 / 1.2, 1.2, 1 / 1.2})
      rounds.push_back({std::vector(11, 1e6), std::vector(11, 1e6 * luck * ratio)});
    return compare_paired(rounds, 1e6, {.limit = 0.03, .alpha = 0.001}).verdict;
  };
  EXPECT_EQ(after_noisy_rounds(1), RowVerdict::same);
  EXPECT_EQ(after_noisy_rounds(1.3), RowVerdict::unclear);
}

TEST(Strict, FailsWhatTheDefaultsOnlyMention) {
  const Outcome usual = judged(1.018, 1, {});
  EXPECT_EQ(usual.verdict, Verdict::pass);
  EXPECT_THAT(headline(usual), testing::HasSubstr("1.8% slower, within the limit of 3%"));
  EXPECT_EQ(judged(1.018, 1, {.is_strict = true}).verdict, Verdict::regression);
  EXPECT_EQ(judged(1, 1.05, {}).verdict, Verdict::pass);
  EXPECT_EQ(judged(1, 1.05, {.is_strict = true}).verdict, Verdict::regression);
  EXPECT_EQ(judged(1, 1, {.is_strict = true}).verdict, Verdict::pass);
}

TEST(Functions, AreListedByWhatTheyAddedWithWhatTheCountersSay) {
  Outcome outcome = judged(1, 2, {});
  Samples base = steady_side({{"large", "Convolution", 99}, {"small", "Convolution", 1}}, 1);
  Samples head = base;
  base.info.rows[1].functions = {{"work", "a.so", 1}};
  head.info.rows[1].functions = {
      {"work", "a.so", 1.2}, {"copy", "b.so", 0.8}, {"tiny", "b.so", 0.01}};
  base.info.rows[1].events = {0, 0, 1e6, 1e6};
  head.info.rows[1].events = {500, 0, 1e6, 2e6};
  note_functions(base, head, outcome.diff);
  const Change& layer = outcome.diff.layers[1];
  EXPECT_THAT(names_of(layer.functions), testing::ElementsAre("copy"));
  EXPECT_THAT(cause_texts(layer.causes),
              testing::ElementsAre("page faults in an iteration: 0 -> 500",
                                   testing::HasSubstr("the same work runs more slowly")));
}

}  // namespace
}  // namespace bench::test
