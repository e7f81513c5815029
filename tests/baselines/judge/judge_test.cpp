#include <gmock/gmock.h>

#include "baselines/judge/judge.hpp"
#include "baselines/judge/matching.hpp"
#include "baselines/judge/suspects.hpp"
#include "reports/explanations.hpp"
#include "reports/headline.hpp"
#include "tests/support/samples.hpp"

namespace bench::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

std::vector<LayerTime> layers_with(const std::map<std::string, double>& factors = {}) {
  std::vector<LayerTime> layers = {{"conv1", "Convolution", 40}, {"conv2", "Convolution", 40},
                                   {"conv3", "Convolution", 15}, {"bn", "BatchNorm", 2},
                                   {"relu", "Activation", 2.99}, {"flatten", "Flatten", 0.01}};
  for (LayerTime& layer : layers)
    layer.ms *= factors.contains(layer.name) ? factors.at(layer.name) : 1;
  return layers;
}

Outcome paired(const std::map<std::string, double>& factors, const Policy& policy = {}) {
  return judge(steady_side(layers_with(), 8), steady_side(layers_with(factors), 8, 0.002, 2),
               Method::paired, policy)
      .outcome;
}

TEST(Judge, PassesWhatIsUnderEveryLimit) {
  EXPECT_EQ(paired({}).verdict, Verdict::pass);
  EXPECT_EQ(paired({{"conv3", 1.08}}).verdict, Verdict::pass);
  EXPECT_EQ(paired({{"flatten", 5}}).verdict, Verdict::pass) << "it is under 0.1% of the iteration";
}

TEST(Judge, ASlowerLayerFailsBesideAFasterTotalAndTheHeadlineSaysBoth) {
  const Outcome result = paired({{"conv1", 0.7}, {"bn", 1.3}});
  EXPECT_EQ(result.verdict, Verdict::regression);
  EXPECT_THAT(headline(result), testing::ContainsRegex("Slower: bn .* total is 11.4% faster"));
  EXPECT_EQ(paired({{"conv1", 0.7}, {"bn", 1.3}}, {.fail_on = Level::total}).verdict,
            Verdict::pass);
}

TEST(Judge, TellsEverythingFromOneLayer) {
  EXPECT_THAT(headline(paired(
                  {{"conv1", 1.2}, {"conv2", 1.2}, {"conv3", 1.2}, {"bn", 1.2}, {"relu", 1.2}})),
              HasSubstr("Everything is slower"));
  EXPECT_THAT(headline(paired({{"conv3", 2.5}})), HasSubstr("One layer accounts for"));
}

TEST(Judge, NoiseGivesNoVerdictAndAsksForMore) {
  const Look look = judge(steady_side(layers_with(), 5, 1), steady_side(layers_with(), 5, 1, 2),
                          Method::paired, {});
  EXPECT_EQ(look.outcome.verdict, Verdict::inconclusive);
  EXPECT_TRUE(look.wants_more);
  EXPECT_EQ(unfit_as_baseline(steady_side(layers_with(), 4, 3)).kind, Reason::Kind::unrepeatable);
}

TEST(Judge, StoredNumbersSaySlowerOnlyAfterEnoughRoundsAndNotOnABusyMachine) {
  Samples base = steady_side(layers_with(), 16);
  const auto slower = layers_with({{"conv1", 1.15}, {"conv2", 1.15}, {"conv3", 1.15}});
  EXPECT_EQ(judge(base, steady_side(slower, 12), Method::stored, {}).outcome.verdict,
            Verdict::inconclusive);
  Samples head = steady_side(slower, 48);
  EXPECT_EQ(judge(base, head, Method::stored, {}).outcome.verdict, Verdict::regression);
  base.controls["memory"] = {100};
  head.controls["memory"] = {130};
  EXPECT_EQ(judge(base, head, Method::stored, {}).outcome.verdict, Verdict::inconclusive);
}

TEST(Judge, StoredNumbersBlameNoCodeForAPlacementOfCoresThatOnlyTheBaselineSaw) {
  constexpr double kNear = 60;
  constexpr double kFar = 200;
  const auto placed = [](Samples side, double usual, double other, size_t other_rounds) {
    std::vector<double>& latencies = side.controls["handover"];
    latencies.assign(side.round_count() - other_rounds, usual);
    latencies.resize(side.round_count(), other);
    return side;
  };
  const auto verdict = [&](size_t base_far, size_t head_far, double factor) {
    return judge(
               placed(steady_side(layers_with(), 48), kNear, kFar, base_far),
               placed(steady_side(layers_with({{"bn", factor}}), 64), 1.2 * kNear, kFar, head_far),
               Method::stored, {})
        .outcome.verdict;
  };
  EXPECT_EQ(verdict(10, 0, 1.7), Verdict::inconclusive);
  EXPECT_EQ(verdict(48, 3, 1.7), Verdict::inconclusive);
  EXPECT_EQ(verdict(0, 64, 1.7), Verdict::inconclusive);
  EXPECT_EQ(verdict(10, 0, 1), Verdict::pass);
  EXPECT_EQ(verdict(10, 0, 3), Verdict::regression);
  EXPECT_EQ(verdict(10, 4, 1.7), Verdict::regression);
  EXPECT_EQ(verdict(1, 0, 1.7), Verdict::regression);
  EXPECT_EQ(verdict(0, 30, 1.7), Verdict::regression);
}

TEST(Judge, AnotherKindOfMachineBlocksStoredNumbersAndAnotherLibraryDoesNot) {
  Samples base = steady_side(layers_with(), 16);
  Samples head = base;
  base.info.environment = {{{"cpu", "A"}}, {{"oneDNN", "2.6"}}};
  head.info.environment = {{{"cpu", "A"}}, {{"oneDNN", "3.1"}}};
  const Outcome upgraded = judge(base, head, Method::stored, {}).outcome;
  EXPECT_EQ(upgraded.verdict, Verdict::pass);
  EXPECT_THAT(cause_texts(upgraded.diff.differences), Contains("oneDNN: 2.6 -> 3.1"));
  head.info.environment.facts["cpu"] = "B";
  EXPECT_THAT(reason_text(judge(base, head, Method::stored, {}).outcome.reason),
              HasSubstr("CPU: A -> B"));
  EXPECT_EQ(judge(base, head, Method::paired, {}).outcome.verdict, Verdict::pass);
}

TEST(Judge, OneRunASideRanksButProvesNothing) {
  const Outcome result =
      judge_files(steady_side(layers_with(), 1), steady_side(layers_with({{"conv3", 1.5}}), 1), {});
  EXPECT_EQ(result.verdict, Verdict::inconclusive);
  EXPECT_EQ(ranked(result.diff.layers, {RowVerdict::unclear})[0]->name, "conv3");
}

TEST(Judge, PlannedMemoryMayGrowByFivePercent) {
  Samples base = steady_side(layers_with(), 8);
  base.info.memory = {100, 100, 100};
  for (const auto& [activations, verdict] :
       {std::pair(109, Verdict::pass), std::pair(111, Verdict::regression)}) {
    Samples head = base;
    head.info.memory = {100, 100, activations};
    EXPECT_EQ(judge(base, head, Method::paired, {}).outcome.verdict, verdict);
  }
}

TEST(Judge, MoreMemoryFailsBesideTheSameTimesUnlessAWaiverCoversIt) {
  Samples base = steady_side(layers_with(), 8);
  Samples head = base;
  base.info.memory = {100, 100, 100};
  head.info.memory = {100, 100, 200};
  for (const auto& [allowed, verdict] :
       {std::pair(1.4, Verdict::regression), std::pair(1.5, Verdict::pass)}) {
    const Policy policy{
        .waivers = {{.reason = "wider", .max_metric_ratios = {{"max-memory-ratio", allowed}}}}};
    EXPECT_EQ(judge_files(base, head, policy).verdict, verdict);
  }
}

TEST(Judge, ALayerThatDecidesAloneMustBeOnBothSides) {
  EXPECT_EQ(judge(steady_side(layers_with(), 8), steady_side({{"conv1", "Convolution", 40}}, 8),
                  Method::paired, {.only_layer = "bn"})
                .outcome.verdict,
            Verdict::inconclusive);
}

TEST(Judge, NamesANewFallbackAndOtherOutputs) {
  Samples base = steady_side({{"fc", "FullyConnected", 1}}, 8);
  Samples head =
      steady_side({{"data_to_dense", "cast_storage", 1}, {"fc", "FullyConnected", 1}}, 8);
  base.info.outputs = {{"2", {1, 2}}};
  head.info.outputs = {{"2", {1, 2.1F}}};
  const Outcome result = judge(base, head, Method::paired, {}).outcome;
  EXPECT_THAT(cause_texts(result.diff.differences),
              Contains("new fallback to dense storage: data_to_dense"));
  EXPECT_THAT(headline(result), HasSubstr("outputs differ"));
  head.info.config["dtype"] = "int8";
  EXPECT_EQ(judge(base, head, Method::paired, {}).outcome.diff.outputs.verdict,
            OutputsVerdict::same);
}

TEST(Judge, CitesDenormalsAndAKernelOnlyForARowThatMoved) {
  Samples head = steady_side(layers_with({{"conv3", 5}}), 8);
  head.info.rows[2].denormals.weights = 9;
  head.info.rows[0].kernel = "renamed";
  const Outcome result = judge(steady_side(layers_with(), 8), head, Method::paired, {}).outcome;
  EXPECT_THAT(cause_texts(result.diff.layers[2].causes),
              testing::ElementsAre(testing::StartsWith("denormal weights: 0 -> 9")));
  EXPECT_THAT(cause_texts(result.diff.layers[0].causes), testing::IsEmpty());
}

TEST(Policy, APatternSetsTheLimitOfItsRowsAlone) {
  const Policy policy{.pattern_limits = {{Level::layer, "b?", 0.5}, {Level::op, "Batch*", 0.5}}};
  EXPECT_EQ(paired({{"bn", 1.3}}, policy).verdict, Verdict::pass);
  EXPECT_EQ(paired({{"relu", 1.3}}, policy).verdict, Verdict::regression);
}

TEST(Policy, AWaiverCoversItsLayersUpToItsRatioAndNothingElse) {
  const Policy policy{.waivers = {{{"conv1"}, 1.6, "exact rounding"}}};
  const Outcome waived = paired({{"conv1", 1.5}}, policy);
  EXPECT_EQ(waived.verdict, Verdict::pass);
  EXPECT_EQ(waived.diff.layers[0].verdict, RowVerdict::waived);
  EXPECT_THAT(waived.diff.waivers, testing::ElementsAre("exact rounding"));
  EXPECT_EQ(paired({{"conv1", 1.7}}, policy).verdict, Verdict::regression);
  EXPECT_EQ(paired({{"conv1", 1.5}, {"conv2", 1.08}}, policy).verdict, Verdict::regression)
      << "the rest of the total is 5% slower";
  EXPECT_THAT(paired({}, policy).diff.waivers, testing::IsEmpty());
}

TEST(Suspects, OnlyRowsBeyondTheBaselinesNoiseAreMarked) {
  const Outcome result =
      find_suspects(steady_side(layers_with(), 16, 0.2),
                    steady_side(layers_with({{"conv1", 1.15}, {"conv3", 2}}), 1));
  ASSERT_EQ(ranked(result.diff.layers, {RowVerdict::slower}).size(), 1);
  EXPECT_EQ(ranked(result.diff.layers, {RowVerdict::slower})[0]->name, "conv3");
}

TEST(Matching, FollowsRenamesFusionAdditionsAndRemovals) {
  const auto row = [](const char* name, const char* op, const char* shape,
                      std::vector<std::string> members = {}) {
    return Row{.name = name, .op = op, .members = std::move(members), .inputs = {{shape}}};
  };
  const std::vector<Row> base = {row("a", "Conv", "1"), row("b", "BN", "2"), row("c", "Conv", "3"),
                                 row("d", "Pool", "4"), row("e", "LRN", "5")};
  const std::vector<Row> head = {row("a", "Conv", "1", {"a", "b"}), row("new", "Pad", "9"),
                                 row("renamed", "Conv", "3"), row("d", "Pool", "4")};
  EXPECT_EQ(match_layers(base, head),
            (std::vector<Match>{{{0, 1}, {0}}, {{}, {1}}, {{2}, {2}}, {{3}, {3}}, {{4}, {}}}));
  // One part of a node was renamed, and nothing was fused.
  EXPECT_EQ(
      match_layers(
          {row("kq", "Dot", "1", {"attention"}), row("node_7", "Softmax", "2", {"attention"})},
          {row("kq", "Dot", "1", {"attention"}), row("softmax", "Softmax", "2", {"attention"})}),
      (std::vector<Match>{{{0}, {0}}, {{1}, {1}}}));
}

}  // namespace
}  // namespace bench::test
