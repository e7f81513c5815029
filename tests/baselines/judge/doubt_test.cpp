// What a case without a verdict leaves open, and what may not cost it its verdict.

#include <gmock/gmock.h>

#include "baselines/judge/judge.hpp"
#include "harness/cases/suite.hpp"
#include "harness/gate/waiver_advice.hpp"
#include "reports/explanations.hpp"
#include "tests/support/samples.hpp"

namespace bench::test {
namespace {

TEST(Doubt, IsOfASlowdownWhereOneShowsBeforeItIsProven) {
  const auto doubt = [](double ms, size_t rounds, double noise) {
    const Outcome outcome =
        judge(steady_side({{"a", "A", 5}}, rounds, noise),
              steady_side({{"a", "A", ms}}, rounds, noise, 2), Method::paired, {})
            .outcome;
    EXPECT_EQ(outcome.verdict, Verdict::inconclusive);
    return outcome.doubt;
  };
  EXPECT_EQ(doubt(5000, 3, 0.002), Doubt::slowdown);
  EXPECT_EQ(doubt(5, 3, 0.002), Doubt::coverage);
}

TEST(Doubt, IsOfPrecisionOnlyForATotalThatIsWithinItsLimitAndKnownFairlyWell) {
  const auto doubt = [](double ratio, double swing) {
    Samples head;
    for (size_t round = 0; round < 6; ++round)
      head.add(steady_case({{"a", "A", 5 * ratio * (round % 2 == 0 ? swing : 1 / swing)}}));
    const Outcome outcome =
        judge(steady_side({{"a", "A", 5}}, 6, 0), head, Method::paired, {}).outcome;
    EXPECT_EQ(outcome.verdict, Verdict::inconclusive);
    return outcome.doubt;
  };
  EXPECT_EQ(doubt(1, 1.04), Doubt::precision);
  EXPECT_EQ(doubt(1, 1.3), Doubt::coverage);
  EXPECT_EQ(doubt(1.04, 1.3), Doubt::slowdown);
}

// The small layer is as fast as before on the whole, and 30% off in each round.
Outcome with_a_noisy_layer(double ms, bool is_last_look) {
  const auto layers = [&](double factor) -> std::vector<LayerTime> {
    return {{"large", "A", 100}, {"small", "A", ms * factor}};
  };
  Samples head;
  for (size_t round = 0; round < 6; ++round)
    head.add(steady_case(layers(round % 2 == 0 ? 1.6 : 1 / 1.6)));
  return judge(steady_side(layers(1), 6, 0), head, Method::paired, {},
               {.is_last_look = is_last_look})
      .outcome;
}

TEST(Doubt, RowsTooSmallToMatterAreNamedAndWithholdNoVerdict) {
  const Outcome tiny = with_a_noisy_layer(0.4, false);
  EXPECT_EQ(tiny.verdict, Verdict::pass);
  EXPECT_THAT(not_checked_texts(tiny),
              testing::ElementsAre(testing::HasSubstr("together: small.")));
  EXPECT_EQ(with_a_noisy_layer(0.6, false).verdict, Verdict::inconclusive);
  EXPECT_EQ(with_a_noisy_layer(0.6, true).verdict, Verdict::pass);
  const Outcome large = with_a_noisy_layer(3, true);
  EXPECT_EQ(large.verdict, Verdict::inconclusive);
  EXPECT_THAT(reason_text(large.reason), testing::HasSubstr("small"));
}

TEST(OfferedWaiver, ExcusesWhatWasMeasuredAndLittleMore) {
  const auto outcome = [](double large, double small, double tiny, const Policy& policy) {
    const auto side = [](double a, double b, double c, unsigned seed) {
      return steady_side({{"large", "A", a}, {"small", "B", b}, {"tiny", "C", c}}, 8, 0.002, seed);
    };
    return judge(side(30, 9, 0.2, 1), side(large, small, tiny, 2), Method::paired, policy).outcome;
  };
  const ScratchFolder folder;
  const Path file = folder.path() / "suite.json";
  std::string text = R"({"cases": [{"net": "net"}], "waivers": [)" +
                     suggested_waiver(outcome(30, 14, 4, {})) + "]}";
  write_file(file, text);
  EXPECT_THAT(error_of([&] { read_suite(file); }), testing::HasSubstr("needs \"reason\""));
  for (size_t at = 0; (at = text.find(R"("reason":"")")) != std::string::npos;)
    text.insert(at + 10, "exact");
  write_file(file, text);
  Policy policy;
  for (const SuiteWaiver& each : read_suite(file).waivers) {
    EXPECT_NE(each.expires, "");
    policy.waivers.push_back(each.waiver);
  }
  EXPECT_EQ(outcome(30, 14, 4, policy).verdict, Verdict::pass);
  EXPECT_EQ(outcome(34, 14, 4, policy).verdict, Verdict::regression);
  EXPECT_EQ(outcome(30, 17, 4, policy).verdict, Verdict::regression);
  EXPECT_EQ(outcome(30, 14, 5, policy).verdict, Verdict::regression);
  EXPECT_THAT(outcome(30, 9, 0.2, policy).warnings,
              testing::ElementsAre(testing::HasSubstr("excused nothing")));
  EXPECT_EQ(outcome(30, 14, 4, {.waivers = {{{"*"}, 30, "all", {}, 1.1}}}).verdict,
            Verdict::regression);
}

TEST(Conversions, AreJudgedWithTheLayersThatTheyServe) {
  std::vector<LayerTime> plain;
  std::vector<LayerTime> quantised;
  for (const std::string name : {"conv0", "conv1", "conv2"}) {
    plain.push_back({name, "Conv", 1});
    quantised.insert(quantised.end(),
                     {{name + "_input_QuantizeLinear", "DynamicQuantizeLinear", 0.05},
                      {name + "_quant", "ConvInteger", name == "conv2" ? 0.9 : 0.4},
                      {name + "_output_cast", "Cast", 0.05},
                      {name + "_quant_output_scale_mul", "Mul", 0.05}});
  }
  const Outcome outcome =
      judge(steady_side(plain, 8), steady_side(quantised, 8, 0.002, 2), Method::paired, {}).outcome;
  EXPECT_EQ(outcome.verdict, Verdict::pass);
  ASSERT_EQ(outcome.diff.layers.size(), 3);
  EXPECT_EQ(outcome.diff.layers[1].base_name, "conv1");
  EXPECT_NEAR(outcome.diff.layers[1].ratio, 0.55, 0.01);
  EXPECT_NEAR(outcome.diff.layers[2].ratio, 1.05, 0.01);
}

}  // namespace
}  // namespace bench::test
