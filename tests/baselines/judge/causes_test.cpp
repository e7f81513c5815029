#include <gmock/gmock.h>

#include "baselines/judge/causes.hpp"
#include "baselines/judge/functions.hpp"
#include "baselines/judge/grown_functions.hpp"
#include "baselines/judge/growth.hpp"
#include "baselines/judge/judge.hpp"
#include "reports/explanations.hpp"
#include "tests/support/samples.hpp"

namespace bench::test {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

std::vector<FunctionChange> grown(const std::vector<FunctionTime>& base,
                                  const std::vector<FunctionTime>& head, double sample_ms) {
  return functions_that_grew({.rows = {{.functions = base, .sample_ms = sample_ms}}},
                             {.rows = {{.functions = head, .sample_ms = sample_ms}}}, {{0}, {0}},
                             {.base_ms = 10, .head_ms = 14, .ratio = 1.4});
}

TEST(GrownFunctions, AreNamedOnlyBeyondTheNoiseOfSampling) {
  const std::vector<FunctionTime> base = {{"a", "p.py", 5}, {"b", "p.py", 5}};
  const std::vector<FunctionTime> head = {{"a", "p.py", 25}, {"b", "p.py", 45}};
  const std::vector<FunctionChange> found = grown(base, head, 0.01);
  ASSERT_THAT(found, ElementsAre(Field(&FunctionChange::name, "b")));
  EXPECT_DOUBLE_EQ(found[0].added_ms(), 4);
  EXPECT_THAT(grown(base, head, 1), IsEmpty());
}

TEST(GrownFunctions, GrowthThatIsSpreadOverALibraryIsItsCallers) {
  std::vector<FunctionTime> base;
  std::vector<FunctionTime> head;
  for (int at = 0; at < 10; ++at) {
    base.push_back({std::to_string(at), "lib.py", 1, 1, "mine (p.py:3)"});
    head.push_back({std::to_string(at), "lib.py", 1.4, 1, "mine (p.py:7)"});
  }
  const std::vector<FunctionChange> found = grown(base, head, 0.001);
  ASSERT_EQ(found.size(), 1);
  EXPECT_EQ(std::tuple(found[0].name, found[0].library, found[0].line),
            std::tuple("mine", "p.py", 7));
}

TEST(Causes, AChangedAttributeComesBeforeTheOperatorAndPackedWeightsAreNoOtherShape) {
  const CaseInfo base{
      .rows = {{.op = "Conv", .inputs = {{"1x8"}}, .attributes = {{"kernel_shape", "3x3"}}}}};
  const CaseInfo head{.rows = {{.op = "FusedConv",
                                .inputs = {{"1x8"}, {"8x8"}},
                                .attributes = {{"kernel_shape", "9x9"}}}}};
  EXPECT_THAT(cause_texts(layer_causes(base, head, {{0}, {0}})),
              ElementsAre("kernel_shape: 3x3 -> 9x9", "operator: Conv -> FusedConv"));
}

TEST(Causes, AWiderKernelComesBeforeItsPadding) {
  const CaseInfo base{.rows = {{.inputs = {{"8x3x3"}}, .attributes = {{"pads", "1"}}}}};
  const CaseInfo head{.rows = {{.inputs = {{"8x7x7"}}, .attributes = {{"pads", "3"}}}}};
  EXPECT_THAT(cause_texts(layer_causes(base, head, {{0}, {0}})),
              ElementsAre(HasSubstr("8x7x7"), "pads: 1 -> 3"));
}

TEST(Causes, AModuleThatOpensUpHasLostItsFastPath) {
  Samples base = steady_side({{"encoder", "Encoder", 1}}, 6);
  Samples head = steady_side({{"encoder", "Encoder", 0.5}, {"encoder.fc", "Linear", 2}}, 6);
  base.info.rows[0].operations = {"aten::fused"};
  head.info.rows[0].holds_layers = head.info.traits.is_opaque = true;
  Diff found = judge(base, head, Method::paired, {}).outcome.diff;
  note_functions(base, head, found);
  EXPECT_THAT(cause_texts(found.total.value_or(Change()).causes),
              testing::Contains(HasSubstr("encoder lost its fast path (aten::fused)")));
}

TEST(Causes, RequestsOfTwoLengthsAreNoGrowth) {
  std::array<Samples, 2> sides;
  for (const size_t side : {0U, 1U}) {
    std::vector<double>& times = sides.at(side).total.emplace_back().values;
    for (size_t at = 0; at < 100; ++at)
      times.push_back((at % 2 == 0 ? 2 : 3) + (side == 1 && at % 25 == 24 && at > 50 ? 10 : 0));
  }
  EXPECT_THAT(growth_causes(sides[0], sides[1], {.ratio = 1.2, .limit = 0.03}), IsEmpty());
}

TEST(Causes, AFailingFirstTokenGetsTheLayerOfItsPhaseThatAddedMost) {
  Diff found{.layers = {{.name = "prompt.mask", .base_ms = 0.01, .head_ms = 0.026},
                        {.name = "prompt.attention", .base_ms = 2, .head_ms = 6},
                        {.name = "generate.ffn", .base_ms = 2, .head_ms = 9}},
             .metrics = {{&*std::ranges::find(metrics(), std::string_view(kFirstTokenMetric),
                                              &Metric::name),
                          {.base_ms = 10, .head_ms = 14, .verdict = RowVerdict::slower}}}};
  name_layers_of_phases(found);
  EXPECT_THAT(cause_texts(found.metrics[0].change.causes),
              ElementsAre(testing::EndsWith("are prompt.attention (+4.000 ms)")));
}

}  // namespace
}  // namespace bench::test
