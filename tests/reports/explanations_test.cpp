#include "reports/explanations.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "baselines/judge/judge.hpp"
#include "baselines/model/layout_names.hpp"
#include "baselines/model/metrics.hpp"
#include "harness/gate/waiver_advice.hpp"
#include "reports/comparison_document.hpp"
#include "reports/headline.hpp"
#include "reports/html/report.hpp"
#include "reports/modules.hpp"
#include "tests/support/samples.hpp"

namespace bench::test {
namespace {

Outcome judged_pair(const Samples& base, const Samples& head) {
  Outcome outcome = judge(base, head, Method::paired, {}).outcome;
  outcome.evidence.base = base;
  outcome.evidence.head = head;
  return outcome;
}

TEST(Headline, AShareIsOfAllTheTimeThatWasAdded) {
  const Outcome outcome =
      judged_pair(steady_side({{"a", "Conv", 10}, {"b", "Conv", 50}, {"c", "Conv", 40}}, 8, 0),
                  steady_side({{"a", "Conv", 22}, {"b", "Conv", 54}, {"c", "Conv", 30}}, 8, 0));
  EXPECT_THAT(headline(outcome),
              testing::HasSubstr("One layer accounts for 75% of the added time"));
  EXPECT_THAT(headline(outcome), testing::HasSubstr("give back 10.000 ms"));
}

TEST(Waterfall, TimeThatNoLayerExplainsHasItsOwnBar) {
  Outcome outcome = judged_pair(steady_side({{"a", "Conv", 10}, {"b", "Conv", 50}}, 8, 0),
                                steady_side({{"a", "Conv", 20}, {"b", "Conv", 50.1}}, 8, 0));
  outcome.diff.total = outcome.diff.total.value_or(Change());
  outcome.diff.total->head_ms += 3;
  const std::string page = write_html({{outcome}}, {}, {});
  EXPECT_THAT(page, testing::ContainsRegex("1 other layer</span><[^>]*>\\+0.100 ms"));
  EXPECT_THAT(page, testing::ContainsRegex("explained by no layer</span><[^>]*>\\+3.000 ms"));
}

TEST(Layouts, HaveTheFieldsNames) {
  EXPECT_EQ(layout_name({"1x8x4x4", "aBcd8b"}, false), "nChw8c");
  EXPECT_EQ(layout_name({"1x8x4x4", "plain"}, false), "nchw");
  EXPECT_EQ(layout_name({"1x8x4", "acb:u8"}, false), "nwc u8");
  EXPECT_EQ(layout_name({"8x8x3x3", "ABcd8b8a"}, true), "OIhw8i8o");
  EXPECT_EQ(layout_name({"8x1x3x3", "Abcde8a"}, true), "Goihw8g");
  EXPECT_EQ(layout_name({"1x8x4x4", "channels_last"}, false), "channels_last");
}

TEST(Causes, NameTheOperationThatWasSwappedAndTheLayoutsThatChanged) {
  std::array sides = {steady_side({{"conv", "Convolution", 10}}, 8),
                      steady_side({{"conv", "Convolution", 20}}, 8)};
  for (const size_t at : {0U, 1U}) {
    sides[at].info.config["model_sha256"] = std::to_string(at);
    Row& row = sides[at].info.rows[0];
    row.operations = {"Conv", at == 0 ? "Relu" : "Tanh"};
    row.inputs = row.outputs = {{"1x8x4x4", at == 0 ? "aBcd8b" : "plain"}};
  }
  EXPECT_THAT(cause_texts(judged_pair(sides[0], sides[1]).diff.layers[0].causes),
              testing::IsSupersetOf({"the model changed here: Conv + Relu -> Conv + Tanh",
                                     "memory layout of its input and output: nChw8c → nchw",
                                     "the model has 1 Tanh in place of 1 Relu"}));
}

TEST(Headline, TooFewRoundsAreBlamedOnTheBudgetAndNotOnNoise) {
  const Samples side = steady_side({{"a", "Conv", 10}}, 2, 0);
  EXPECT_EQ(reason_text(judged_pair(side, side).reason),
            "The time ran out after 2 of the 4 rounds that a verdict needs. Raise --budget.");
}

TEST(Advice, AWaiverCoversSetUpAndMemoryWhereTheyCanFailAndNoFurther) {
  const auto side = [](double factor) {
    Samples each = steady_side({{"a", "Conv", 10}}, 8, 0);
    for (const char* name : {kSetupMetric, kFirstIterationMetric, kPeakMemoryMetric})
      each.metrics[name].assign(8, factor * 1e8);
    return each;
  };
  Policy policy{.metric_thresholds = {{"setup-threshold", 0.5}, {"memory-threshold", 0.1}}};
  const auto judged = [&](double factor) {
    return judge(side(1), side(factor), Method::paired, policy).outcome;
  };
  EXPECT_THAT(suggested_waiver(judged(2)),
              testing::HasSubstr(R"("max-setup-ratio":2.21,"max-memory-ratio":2.2)"));
  policy.waivers = {{.reason = "larger",
                     .max_metric_ratios = {{"max-memory-ratio", 9}, {"max-setup-ratio", 2.25}}}};
  EXPECT_EQ(judged(2).verdict, Verdict::pass);
  EXPECT_EQ(judged(3).verdict, Verdict::regression);
}

TEST(Modules, AddUpWhatRunsInsideThem) {
  const auto side = [](double conv) {
    Samples each = steady_side({{"block", "Block", 1},
                                {"block.list.0", "Conv2d", conv},
                                {"block.list.1", "ReLU", 2},
                                {"blocked", "Linear", 4}},
                               8, 0);
    each.info.rows[0].holds_layers = true;
    return each;
  };
  const Outcome outcome = judged_pair(side(10), side(15));
  EXPECT_EQ(write_markdown({module_tree(outcome, true)}),
            "- block (Block): +5.000 ms, 13.000 -> 18.000 ms\n  - block.list.0 (Conv2d): +5.000 "
            "ms, 10.000 -> 15.000 ms\n");
  EXPECT_EQ(module_tree(outcome, false).items.size(), 4);
  EXPECT_THAT(write_text(case_answer(outcome), false),
              testing::HasSubstr("\n    block.list.0 (Conv2d)"));
  EXPECT_THAT(write_html({{outcome}}, {}, {}),
              testing::HasSubstr("<details open><summary class=\"bad\">block (Block)"));
}

}  // namespace

}  // namespace bench::test
