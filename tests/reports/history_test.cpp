#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "harness/system/git.hpp"
#include "reports/history_summary.hpp"
#include "tests/support/recording.hpp"

namespace bench::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

using NightEdit = std::function<void(size_t night, Record&)>;

// Thirty nights of a total and twenty layers, the last of which is the largest, on two kinds of
// machine in turns.
Trend month_of(const std::string& id, const NightEdit& edit, const std::string& pin = "") {
  std::mt19937 random(id.size());
  std::normal_distribution noise(0.0, 0.004);
  std::vector<Record> records;
  for (size_t night = 0; night < 30; ++night) {
    Record record{.id = id,
                  .date = day_text(night) + "T02:00:00Z",
                  .commit = commit_of_night(night),
                  .machine = night % 2 == 0 ? "EPYC" : "Xeon",
                  .verdict = Verdict::pass,
                  .base_build = "first",
                  .rounds = 8,
                  .flags = "--net " + id};
    record.rows.push_back({Level::total, "total", noise(random), 0.004, 0.05, 210});
    for (int number = 1; number <= 20; ++number)
      record.rows.push_back(
          {Level::layer, fmt::format("layer{}", number), noise(random), 0.004, 0.1, 1.0 * number});
    edit(night, record);
    if (!record.id.empty()) records.push_back(record);
  }
  return analyse_history(records, pin);
}

History on_the_last_night(std::vector<Trend> trends) {
  return {.trends = std::move(trends), .today = day_number(day_text(29))};
}

std::string text_of(const Trend& trend) {
  return write_text(history_document(on_the_last_night({trend})), false);
}

void scale_rows(Record& record, double factor) {
  for (RowRatio& row : record.rows) {
    row.log_ratio += std::log(factor);
    row.head_ms *= factor;
  }
}

TEST(HistorySteps, OnOneKindOfMachineThereIsOneThatNamesTheKind) {
  const Trend trend = month_of("net", [](size_t night, Record& record) {
    if (night >= 15 && record.machine == "Xeon") scale_rows(record, 1.12);
  });
  ASSERT_EQ(trend.steps.size(), 1);
  EXPECT_THAT(trend.steps[0].machines, ElementsAre("Xeon"));
  EXPECT_EQ(std::pair(trend.steps[0].before, trend.steps[0].after),
            std::pair(size_t{13}, size_t{15}));
  EXPECT_NEAR(std::exp(trend.steps[0].rows[0].size), 1.12, 0.01);
}

TEST(HistorySteps, OnBothKindsThereIsOneBetweenNeighbouringNights) {
  const Trend trend = month_of("net", [](size_t night, Record& record) {
    if (night >= 15) scale_rows(record, 1.12);
  });
  ASSERT_EQ(trend.steps.size(), 1);
  EXPECT_THAT(trend.steps[0].machines, testing::IsEmpty());
  EXPECT_EQ(std::pair(trend.steps[0].before, trend.steps[0].after),
            std::pair(size_t{14}, size_t{15}));
}

TEST(HistorySteps, HaveTheirLargestLayersEachWithItsCauseAndABisectOverSeveralCommits) {
  History history{{month_of("net", [](size_t night, Record& record) {
    if (night < 15) return;
    scale_rows(record, 2);
    record.causes = {"oneDNN: 2 -> 3"};
    record.rows[20].cause = "kernel: a -> b";
    record.rows[19].cause = "shapes: c -> d";
  })}};
  const auto text = [&] { return write_text(history_document(history), false); };
  EXPECT_THAT(text(), ContainsRegex("layer20 [^\n]*\n +kernel: a -> b\nlayer19 [^\n]*\n +shapes: c "
                                    "-> d\nlayer18 [^\n]*\nlayer17"));
  EXPECT_THAT(text(), HasSubstr("oneDNN: 2 -> 3"));
  EXPECT_THAT(text(), ContainsRegex("bench bisect [^\n]*c000014[^\n]*c000015"));
  history.parents[commit_of_night(15)] = commit_of_night(14);
  EXPECT_THAT(text(), Not(HasSubstr("bench bisect")));
}

TEST(HistorySummary, LeadsWithWhatNeedsSomeone) {
  const HistorySummary summary = summarise(on_the_last_night(
      {month_of("calm", [](size_t, Record&) {}),
       month_of("faster",
                [](size_t night, Record& record) { scale_rows(record, night >= 20 ? 0.8 : 1); }),
       month_of("noisy",
                [](size_t night, Record& record) {
                  if (night >= 27) record.verdict = Verdict::inconclusive;
                }),
       month_of("red",
                [](size_t night, Record& record) {
                  if (night >= 25) record.verdict = Verdict::regression;
                }),
       month_of("reverted", [](size_t night, Record& record) {
         scale_rows(record, night >= 10 && night < 20 ? 1.5 : 1);
       })}));
  EXPECT_EQ(summary.verdict.text, "1 of 5 cases is failing, 1 was not checked.");
  EXPECT_THAT(summary.order, ElementsAre(3, 2, 1, 0, 4));
  ASSERT_EQ(summary.concerns.size(), 3);
  EXPECT_THAT(summary.concerns[0].table.rows[0].cells,
              ElementsAre("red", "2010-01-26", "c000025aaa", "3", "", "Xeon"));
}

TEST(HistoryByKind, APassOnOneEndsNoFailureOnAnotherWhichHasItsCommits) {
  const Trend trend = month_of("net", [](size_t night, Record& record) {
    if (night < 20 || night == 29) return;
    record.verdict = Verdict::regression;
    record.reason = "NaN";
  });
  ASSERT_EQ(trend.failing_kinds().size(), 1);
  EXPECT_EQ(trend.worst_run(), 28);
  EXPECT_THAT(text_of(trend), HasSubstr("failing on EPYC since 2010-01-21: NaN"));
  EXPECT_THAT(text_of(trend), HasSubstr("bench bisect c000018aaa c000020aaa --net net"));
}

TEST(HistoryByKind, DriftIsThatOfTheWorstWhicheverRanLast) {
  for (const std::string kind : {"EPYC", "Xeon"}) {
    const auto slower = [&](size_t night, Record& record) {
      if (night >= 15 && record.machine == kind) scale_rows(record, 1.086);
    };
    const Trend trend = month_of("net", slower, "first");
    EXPECT_TRUE(trend.has_drifted());
    EXPECT_EQ(trend.drift_machine, kind);
    EXPECT_EQ(trend.runs[trend.worst_run()].machine, kind);
  }
}

TEST(HistoryByKind, WhatHasStoppedRunningIsNotGreen) {
  const auto state = [](const Trend& trend, int64_t days_later) {
    History history = on_the_last_night({trend});
    history.today += days_later;
    return summarise(history).states[0].text;
  };
  const Trend calm = month_of("net", [](size_t, Record&) {});
  EXPECT_EQ(state(calm, 0), "passing");
  EXPECT_EQ(state(calm, 90), "not checked");
  const Trend silent = month_of("net", [](size_t night, Record& record) {
    if (night > 20 && record.machine == "EPYC") record.id.clear();
  });
  EXPECT_EQ(state(silent, 0), "not checked");
  const Trend broken = month_of("net", [](size_t night, Record& record) {
    if (night == 28) record.verdict = Verdict::error;
  });
  EXPECT_EQ(state(broken, 0), "cannot run");
}

TEST(HistorySteps, OneSlowNightIsNone) {
  for (size_t slow = 0; slow < 30; ++slow) {
    const Trend trend = month_of("net", [&](size_t night, Record& record) {
      if (night == slow) scale_rows(record, 1.3);
    });
    EXPECT_THAT(trend.steps, testing::IsEmpty()) << slow;
  }
}

TEST(HistorySteps, AKindWhoseBaselineMovedMeanwhileIsNotSaidToLackOne) {
  std::vector<Record> records;
  for (size_t night = 0; night < 20; ++night) {
    Record run{.id = "net",
               .date = day_text(night),
               .machine = night % 2 == 0 ? "EPYC" : "Xeon",
               .verdict = Verdict::pass,
               .base_build = night <= 10 ? "old" : "new",
               .head_build = "new",
               .rounds = 8,
               .rows = {{Level::total, "total", night == 10 ? -0.2 : 0, 0.004, 0.05, 210}}};
    records.push_back(run);
    run.kind = RecordKind::link;
    if (night == 10) records.push_back(run);
  }
  const Trend trend = analyse_history(records, "");
  ASSERT_EQ(trend.steps.size(), 1);
  EXPECT_THAT(trend.steps[0].machines, testing::IsEmpty());
}

TEST(PublicAddress, HasNoUserNoKeyAndNoPortForSsh) {
  for (const char* origin :
       {"git@example.org:team/models.git", "ssh://git@example.org:2222/team/models.git",
        "https://me:secret@example.org/team/models.git"})
    EXPECT_THAT(public_address(origin), testing::StartsWith("https://example.org/team/models"))
        << origin;
}

}  // namespace
}  // namespace bench::test
