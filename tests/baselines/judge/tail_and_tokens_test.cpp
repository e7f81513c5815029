// Tails and tokens, on made-up times.

#include <gmock/gmock.h>

#include "baselines/history/record.hpp"
#include "baselines/judge/judge.hpp"
#include "reports/explanations.hpp"
#include "tests/support/samples.hpp"

namespace bench::test {
namespace {

TEST(Tail, TooFewRequestsAreNoPass) {
  const Samples side = steady_side({{"a", "A", 1}}, 8);
  const Look look =
      judge(side, side, Method::paired, {.metric_thresholds = {{"tail-threshold", 0.25}}});
  EXPECT_EQ(look.outcome.verdict, Verdict::inconclusive);
  EXPECT_TRUE(look.wants_long_rounds);
  EXPECT_THAT(not_checked_texts(look.outcome),
              testing::Contains(testing::HasSubstr("needs 459 requests")));
}

TEST(Tokens, AreHeldToTheTotalsLimitAndCanBeWaivedButNotLost) {
  const auto stream = [](double first_ms) {
    Samples side = steady_side({{"a", "A", 100}}, 8);
    if (first_ms > 0) side.metrics[kFirstTokenMetric].assign(8, 1e6 * first_ms);
    return side;
  };
  const auto outcome = [&](double first_ms, const Policy& policy = {}) {
    return judge(stream(10), stream(first_ms), Method::paired, policy).outcome;
  };
  EXPECT_EQ(outcome(10.2).verdict, Verdict::pass);
  EXPECT_EQ(outcome(10.5).verdict, Verdict::regression);
  EXPECT_EQ(
      outcome(10.5, {.waivers = {{.reason = "r", .max_metric_ratios = {{"max-token-ratio", 1.1}}}}})
          .verdict,
      Verdict::pass);
  EXPECT_EQ(outcome(0).verdict, Verdict::inconclusive);
  EXPECT_THAT(record_of(RecordKind::run, outcome(10)).rows,
              testing::Contains(testing::Field(&RowRatio::name, "(time to the first token)")));
}

}  // namespace
}  // namespace bench::test
