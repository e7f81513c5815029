#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <tuple>

#include "baselines/formats/samples_file.hpp"
#include "baselines/judge/coverage.hpp"
#include "baselines/judge/judge.hpp"
#include "baselines/judge/outputs.hpp"
#include "baselines/model/metrics.hpp"
#include "baselines/model/outputs.hpp"
#include "harness/gate/updating.hpp"
#include "harness/system/program.hpp"
#include "tests/support/samples.hpp"

namespace bench::test {
namespace {

using Why = Reason::Kind;

constexpr std::array<Method, 3> kMethods = {Method::paired, Method::stored, Method::files};

std::vector<LayerTime> forty_layers() {
  const std::array<const char*, 4> ops = {"Conv", "Relu", "Add", "Gemm"};
  std::vector<LayerTime> layers(40);
  for (size_t at = 0; at < layers.size(); ++at)
    layers[at] = {fmt::format("n{}", at), ops[at % 4], 1};
  return layers;
}

Outcome against_forty(const std::vector<LayerTime>& head, Method method,
                      const Policy& policy = {}) {
  return judge(steady_side(forty_layers(), 48), steady_side(head, 48, 0.002, 2), method, policy)
      .outcome;
}

std::vector<LayerTime> forty_with(size_t at, const LayerTime& added) {
  std::vector<LayerTime> layers = forty_layers();
  layers.insert(layers.begin() + static_cast<ptrdiff_t>(at), added);
  return layers;
}

TEST(NewLayers, MayAddWhatAPairedTotalMayWhateverTheMethod) {
  for (const Method method : kMethods) {
    const std::vector<LayerTime> head = forty_with(8, {"copy", "Transpose", 2.4});
    const Outcome result = against_forty(head, method);
    EXPECT_EQ(result.verdict, Verdict::regression);
    EXPECT_EQ(failing(result.diff.layers).at(0)->name, "copy");
    EXPECT_EQ(result.diff.layers[8].verdict, RowVerdict::added);
    EXPECT_EQ(against_forty(forty_with(8, {"copy", "Transpose", 0.4}), method).verdict,
              Verdict::pass);
    const Outcome waived = against_forty(head, method, {.waivers = {{{"copy"}, 1.1, "needed"}}});
    EXPECT_EQ(waived.verdict, Verdict::pass);
    EXPECT_THAT(waived.diff.waivers, testing::ElementsAre("needed"));
  }
}

TEST(NewLayers, MayBePaidForByAnyLayerOrReplaceOthers) {
  for (const Method method : kMethods) {
    std::vector<LayerTime> head = forty_with(8, {"pack", "Reorder", 2.4});
    for (const size_t at : {20U, 25U, 30U}) head[at].ms = 0.3;
    EXPECT_EQ(against_forty(head, method).verdict, Verdict::pass);
  }
  for (const auto& [each, verdict] :
       {std::pair(0.9, Verdict::pass), std::pair(1.4, Verdict::regression)}) {
    std::vector<LayerTime> head = forty_with(8, {"x", "Softplus", each});
    head[9] = {"y", "Tanh", each};
    head[10] = {"z", "Mul", each};
    const Outcome result = against_forty(head, Method::paired);
    EXPECT_EQ(result.verdict, verdict);
    EXPECT_EQ(result.diff.layers[8].base_name, "n8 + n9");
  }
}

TEST(OwnLimits, HoldALayerOnlyWhileItsShapesStay) {
  for (const Method method : kMethods) {
    std::vector<LayerTime> slower = forty_layers();
    slower[8].ms *= 1.8;
    Samples base = steady_side(forty_layers(), 48);
    Samples head = steady_side(slower, 48);
    base.info.rows[8].inputs = head.info.rows[8].inputs = {{"8x256"}};
    EXPECT_EQ(judge(base, head, method, {}).outcome.verdict, Verdict::regression);
    head.info.rows[8].inputs = {{"8x512"}};
    EXPECT_EQ(judge(base, head, method, {}).outcome.verdict, Verdict::pass);
  }
}

TEST(OwnLimits, ASpanIsNoOperatorAndMayTakeOverAnother) {
  const auto verdict = [](const std::vector<LayerTime>& head) {
    const Samples base = steady_side({{"a", "a", 30}, {"b", "b", 4}, {"c", "c", 2}}, 8);
    return judge(base, steady_side(head, 8), Method::paired, {}).outcome.verdict;
  };
  EXPECT_EQ(verdict({{"a", "a", 30}, {"b", "b", 4.3}, {"c", "c", 2}}), Verdict::pass);
  EXPECT_EQ(verdict({{"a", "a", 30}, {"b", "b", 4.6}, {"c", "c", 2}}), Verdict::regression);
  EXPECT_EQ(verdict({{"a", "a", 30}, {"b", "b", 6}}), Verdict::pass);
}

TEST(WaiverOfTheTotal, CoversEveryRowUpToItsRatio) {
  const Policy policy{.waivers = {{.reason = "needed", .max_total_ratio = 1.1}}};
  for (const auto& [ms, verdict] :
       {std::pair(3.0, Verdict::pass), std::pair(9.0, Verdict::regression)}) {
    std::vector<LayerTime> head = forty_layers();
    head[8].ms = ms;
    EXPECT_EQ(against_forty(head, Method::paired, policy).verdict, verdict);
  }
}

TEST(WaiverOfNoVerdict, LetsAGapPassAndNoSlowdown) {
  const Policy policy{.waivers = {{.reason = "rewritten", .accepts = {Accepted::no_verdict}}}};
  const Outcome result = against_forty({{"q", "LSTM", 2}}, Method::paired, policy);
  EXPECT_EQ(result.verdict, Verdict::pass);
  EXPECT_EQ(result.not_checked.at(0).kind, Why::little_matched);
  EXPECT_EQ(against_forty({{"q", "LSTM", 80}}, Method::paired, policy).verdict,
            Verdict::regression);
}

TEST(Coverage, AHeadThatLacksMostOfTheBaseHasNoVerdictUnlessTheTotalWasAskedFor) {
  std::vector<LayerTime> idle = forty_layers();
  for (LayerTime& layer : idle) layer.ms = 0;
  for (const Method method : kMethods) {
    for (const LayerTime& only : {forty_layers()[0], LayerTime{"q", "LSTM", 2}}) {
      EXPECT_EQ(against_forty({only}, method).reason.kind, Why::little_matched);
      EXPECT_EQ(against_forty({only}, method, {.fail_on = Level::total}).verdict, Verdict::pass);
    }
    EXPECT_EQ(
        against_forty({{"output", "_copy", 1}}, method, {.fail_on = Level::total}).reason.kind,
        Why::empty_head);
  }
  Samples base = steady_side(forty_layers(), 8);
  Samples head = steady_side({{"n0", "Conv", 5}}, 8);
  base.info.config["net"] = "large";
  head.info.config["net"] = "small";
  const Outcome result = judge(base, head, Method::paired, {}).outcome;
  EXPECT_EQ(result.verdict, Verdict::pass);
  EXPECT_EQ(result.not_checked.at(0).kind, Why::only_total);
}

std::vector<Row> numbered_convolutions(const std::vector<std::string>& filters) {
  std::vector<Row> rows;
  for (const std::string& shape : filters) {
    const std::string number = rows.empty() ? "" : fmt::format("_{}", rows.size() / 2);
    rows.push_back({.name = "node_conv2d" + number, .op = "Conv", .inputs = {{"8x8"}, {shape}}});
    rows.push_back({.name = "node_relu" + number, .op = "Relu", .inputs = {{"8x8"}}});
  }
  return rows;
}

TEST(Matching, BelievesShapesOverNumbersAndNamesWhereLayersWereOnlyWidened) {
  const auto partners = [](const std::vector<std::string>& base,
                           const std::vector<std::string>& head) {
    std::vector<size_t> found;
    for (const Match& match :
         match_layers(numbered_convolutions(base), numbered_convolutions(head))) {
      if (!match.head.empty() && match.head[0] % 2 == 0)
        found.push_back(match.base.empty() ? 99 : match.base[0] / 2);
    }
    return found;
  };
  using testing::ElementsAre;
  EXPECT_THAT(partners({"1", "3", "5", "7"}, {"3", "5", "7"}), ElementsAre(1, 2, 3));
  EXPECT_THAT(partners({"3", "5", "7"}, {"3", "1", "5", "7"}), ElementsAre(0, 99, 1, 2));
  EXPECT_THAT(partners({"16", "32", "64"}, {"32", "64", "128"}), ElementsAre(0, 1, 2));
}

TEST(BestTimes, OneFastRoundOrIterationClearsNothing) {
  std::vector<LayerTime> slow = forty_layers();
  slow[8].ms = 2;
  Samples one_old = steady_side(forty_layers(), 1);
  one_old.append(steady_side(slow, 9));
  Samples one_quick;
  Case run = steady_case(slow);
  run.rounds[0].iterations[1] = steady_case(forty_layers()).rounds[0].iterations[1];
  for (int round = 0; round < 10; ++round) one_quick.add(run);
  for (const Method method : {Method::stored, Method::files}) {
    for (const Samples* head : {&one_old, &one_quick}) {
      const Outcome result = judge(steady_side(forty_layers(), 10), *head, method, {}).outcome;
      EXPECT_NE(result.verdict, Verdict::pass);
      EXPECT_NEAR(result.diff.layers[8].ratio, 2, 0.01);
    }
  }
}

TEST(BestTimes, ABaselineFromASlowSpellClearsNoSlowdownThatItWouldHide) {
  const auto scaled = [](double factor, double control) {
    std::vector<LayerTime> layers = forty_layers();
    for (LayerTime& layer : layers) layer.ms *= factor;
    Samples side = steady_side(layers, 48);
    side.controls["core"] = {control};
    return side;
  };
  EXPECT_EQ(judge(scaled(1.09, 109), scaled(1.155, 100), Method::stored, {}).outcome.reason.kind,
            Why::busy_machine);
  EXPECT_EQ(judge(scaled(1.09, 109), scaled(1, 100), Method::stored, {}).outcome.verdict,
            Verdict::pass);
}

TEST(Sensitivity, TheSmallestSlowdownThatCouldBeSeenIsSeenWhenPlanted) {
  for (const Method method : kMethods) {
    for (unsigned seed = 1; seed <= 20; ++seed) {
      const size_t rounds = method == Method::files ? 3 + (seed % 4) : 48;
      const double noise = 0.005 * seed;
      const auto judged = [&](double slowdown) {
        return judge(steady_side({{"a", "A", 1}}, rounds, noise, seed),
                     steady_side({{"a", "A", 1 + slowdown}}, rounds, noise, 100 + seed), method, {})
            .outcome.diff.total.value_or(Change());
      };
      EXPECT_EQ(judged(judged(0).detectable).verdict, RowVerdict::slower)
          << int(method) << ' ' << seed;
    }
  }
}

TEST(Outputs, FailWhereTheyShouldAgreeAndAlwaysWhenNotFinite) {
  const auto check = [](const char* model, size_t at, float value, const Policy& policy = {}) {
    std::vector<float> values(100'000, 1);
    const CaseInfo base{.config = {{"model_sha256", "a"}}, .outputs = {sample_output("n", values)}};
    values[at] = value;
    const OutputsCheck found = compare_outputs(
        base, {.config = {{"model_sha256", model}}, .outputs = {sample_output("n", values)}},
        policy);
    return std::pair(found.verdict, found.fails);
  };
  using enum OutputsVerdict;
  EXPECT_EQ(check("a", 7, 1.0001F), std::pair(same, false));
  EXPECT_EQ(check("a", 7, 1.1F), std::pair(different, true));
  EXPECT_EQ(check("a", 7, 1.1F, {.different_outputs_fail = false}), std::pair(different, false));
  EXPECT_EQ(check("b", 7, 1.1F, {.different_outputs_fail = true}), std::pair(different, true));
  EXPECT_EQ(check("a", 7, 1.1F, {.output_tolerance = 0.2}), std::pair(same, false));
  EXPECT_EQ(check("a", 7, 1.0001F, {.output_tolerance = 0}), std::pair(different, true));
  EXPECT_EQ(check("b", 7, 1.1F), std::pair(different, false));
  EXPECT_EQ(check("b", 7, NAN), std::pair(not_finite, true));
  EXPECT_EQ(check("b", 99'999, INFINITY, {.different_outputs_fail = false}),
            std::pair(not_finite, true));
}

TEST(Metrics, FailOnlyWithAThresholdAndAreNoPassWhereUnknown) {
  const Samples plain = steady_side(forty_layers(), 8);
  const auto with = [&](double setup, double memory) {
    Samples side = plain;
    side.metrics = {{kSetupMetric, std::vector(8, setup)},
                    {kFirstIterationMetric, std::vector(8, 5e7)},
                    {kPeakMemoryMetric, std::vector(8, memory)}};
    return side;
  };
  const auto verdict = [&](const Samples& head, const Policy& policy) {
    return judge(with(1e8, 1e8), head, Method::paired, policy).outcome.verdict;
  };
  EXPECT_EQ(verdict(with(2e8, 2e8), {}), Verdict::pass);
  EXPECT_EQ(verdict(with(2e8, 1e8), {.metric_thresholds = {{"setup-threshold", 0.25}}}),
            Verdict::regression);
  EXPECT_EQ(verdict(with(1e8, 2e8), {.metric_thresholds = {{"setup-threshold", 0.25}}}),
            Verdict::pass);
  EXPECT_EQ(judge(with(6e4, 1e8), with(1.2e5, 1e8), Method::paired,
                  {.metric_thresholds = {{"setup-threshold", 0.25}}})
                .outcome.verdict,
            Verdict::pass);
  EXPECT_EQ(verdict(with(1e8, 2e8), {.metric_thresholds = {{"memory-threshold", 0.1}}}),
            Verdict::regression);
  EXPECT_EQ(verdict(plain, {.metric_thresholds = {{"setup-threshold", 0.25}}}),
            Verdict::inconclusive);
  EXPECT_EQ(verdict(plain, {.metric_thresholds = {{"memory-threshold", 0.1}}}),
            Verdict::inconclusive);
}

TEST(Metrics, LeaveResidentCodeOutOfTheGrowthOfMemory) {
  const auto with = [](double peak, double code) {
    Samples side = steady_side(forty_layers(), 8);
    side.metrics = {{kPeakMemoryMetric, std::vector(8, peak)}, {kCodeMetric, std::vector(8, code)}};
    return samples_from(samples_json(side, Detail::iterations));
  };
  const auto verdict = [](const Samples& base, const Samples& head) {
    return judge(base, head, Method::paired, {.metric_thresholds = {{"memory-threshold", 0.1}}})
        .outcome.verdict;
  };
  EXPECT_EQ(verdict(with(5e7, 2e7), with(8e7, 5e7)), Verdict::pass);
  EXPECT_EQ(verdict(with(8e7, 5e7), with(8e7, 2e7)), Verdict::regression);
}

class Refining : public testing::Test {
 protected:
  static Samples side(double ms, const char* build = "a") {
    Samples result = steady_side({{"conv", "Convolution", ms}}, 4, 0);
    result.info.environment = machine_environment();
    result.info.environment.build_ids["program"] = build;
    return result;
  }

  // The record's best time after a gate whose sides took `gated`, and whose base takes `alone_ms`
  // on its own.
  double best_ms_after(Method method, const Samples& gated, double alone_ms) const {
    Outcome gate{.id = "net", .evidence = {.method = method, .base = gated, .head = gated}};
    refine_baseline(store_, gate, [&](const Baseline& /*baseline*/) { return side(alone_ms); });
    return to_ms(best_time(total_parts(Store::load(file_).value_or(Baseline()).side)));
  }

 private:
  ScratchFolder folder_;
  Store store_{folder_.path()};
  Path file_ = store_.save(store_.lock(), {side(1.1)}, {LogAction::update});
};

TEST_F(Refining, FasterRoundsOfTheSameBuildImproveTheRecordAndOthersDoNot) {
  EXPECT_NEAR(best_ms_after(Method::stored, side(0.5, "b"), 0.1), 1.1, 1e-6);
  EXPECT_NEAR(best_ms_after(Method::stored, side(1.2), 0.1), 1.1, 1e-6);
  EXPECT_NEAR(best_ms_after(Method::stored, side(1.0), 0.1), 1.0, 1e-6);
}

TEST_F(Refining, PairedTimesAreNeverRecordedAndOnlyAskForRoundsAlone) {
  EXPECT_NEAR(best_ms_after(Method::paired, side(1.1), 0.9), 1.1, 1e-6);
  EXPECT_NEAR(best_ms_after(Method::paired, side(0.2), 1.1), 1.1, 1e-6);
  EXPECT_NEAR(best_ms_after(Method::paired, side(0.2), 0.9), 0.9, 1e-6);
}

}  // namespace

}  // namespace bench::test
