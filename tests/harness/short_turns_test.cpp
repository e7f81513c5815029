#include "harness/sampling/short_turns.hpp"

#include <gmock/gmock.h>

#include <set>

#include "harness/engine/registry.hpp"
#include "harness/runtimes/engine/engine_worker.hpp"
#include "tests/support/samples.hpp"

namespace bench::test {
namespace {

std::vector<LayerEstimate> millisecond_layers(std::string_view letters) {
  std::vector<LayerEstimate> layers;
  for (const char letter : letters) layers.push_back({{letter}, 1'000'000});
  return layers;
}

TEST(ShortTurns, StopOnlyWhereTheLayersLineUpAndNotAlwaysThere) {
  const std::string base = "abcdefghijklmnop";
  const std::string head = "abXcdefYZijklmop";
  const ShortTurns turns(millisecond_layers(base), millisecond_layers(head));
  std::mt19937 random(1);
  std::set<std::vector<ShortTurns::Stop>> plans;
  for (int draw = 0; draw < 20; ++draw) {
    const std::vector<ShortTurns::Stop> stops = turns.draw(random);
    EXPECT_GE(stops.size(), 2);
    for (const auto& [in_base, in_head] : stops) EXPECT_EQ(base.at(in_base), head.at(in_head));
    plans.insert(stops);
  }
  EXPECT_GT(plans.size(), 5);
  EXPECT_THAT(ShortTurns(millisecond_layers(base), {}).draw(random), testing::IsEmpty());
  EXPECT_THAT(ShortTurns(millisecond_layers("abc"), millisecond_layers("abc")).draw(random),
              testing::IsEmpty());
}

TEST(ShortTurns, MakeOneIterationWithoutThePauses) {
  EngineWorker worker(CaseSpec::from_request({{"net", "lenet"}}), built_in_registry(), {});
  worker.run_until(2);
  EXPECT_THAT(error_of([&] { worker.run_until(1); }),
              testing::HasSubstr("cannot stop before layer 1"));
  worker.run_until(5);
  const std::vector<int64_t> durations = worker.take_turn({1});
  const Iteration iteration = worker.finish().cases.at(0).rounds.at(0).iterations.at(0);
  ASSERT_EQ(iteration.spans.size(), worker.capabilities().layers.size());
  int64_t sum = 0;
  for (const Span& span : iteration.spans) sum += span.duration;
  EXPECT_THAT(durations, testing::ElementsAre(sum));
}

}  // namespace
}  // namespace bench::test
