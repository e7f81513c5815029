// Whole gates on simulated workers. tests/benchmarks/simulate.cpp measures the rates more exactly.

#include <gmock/gmock.h>

#include "tests/support/simulator.hpp"

namespace bench::test {
namespace {

int exits_0(const GateCounts& counts) { return counts.passed + counts.tolerated; }

class SlowSimulation : public testing::TestWithParam<Load> {};

INSTANTIATE_TEST_SUITE_P(Slow, SlowSimulation, testing::Values(Load::quiet, Load::loaded));

TEST_P(SlowSimulation, UnchangedCodeNeverFailsAndMostlyPasses) {
  const GateCounts counts = simulate_gates({.layers = 20}, {.layers = 20}, GetParam(), 300);
  EXPECT_EQ(counts.failed, 0);
  EXPECT_GE(counts.passed, GetParam() == Load::quiet ? 297 : 150);
  EXPECT_GE(exits_0(counts), 294);
}

TEST_P(SlowSimulation, ATotalAtItsLimitHardlyPassesAndOneBeyondItDoesNot) {
  EXPECT_LE(simulate_gates({}, {.cpu_ms = 20.6}, GetParam(), 400).passed, 20);
  EXPECT_LE(simulate_gates({}, {.cpu_ms = 20.9}, GetParam(), 400).passed, 2);
  EXPECT_EQ(exits_0(simulate_gates({}, {.cpu_ms = 23}, GetParam(), 200)), 0);
}

TEST_P(SlowSimulation, RareAndLateCostsAreCaught) {
  for (const SimulatedProgram& head :
       {SimulatedProgram{.rare_every = 50, .rare_ms = 300},
        SimulatedProgram{.rare_every = 50, .rare_ms = 300, .is_periodic = false},
        SimulatedProgram{.late_after = 60, .late_factor = 1.4}})
    EXPECT_LE(exits_0(simulate_gates({}, head, GetParam(), 200)), 10);
}

TEST_P(SlowSimulation, ARareCostThatBothSidesHaveFailsNothing) {
  const SimulatedProgram rare{.rare_every = 50, .rare_ms = 300, .is_periodic = false};
  EXPECT_EQ(simulate_gates(rare, rare, GetParam(), 200).failed, 0);
}

TEST_P(SlowSimulation, APoolThatWasMadeSerialFails) {
  EXPECT_GE(simulate_gates({.parallel_share = 0.8}, {}, GetParam(), 100).failed, 99);
}

TEST(SlowSimulatedGate, ASlowerLayerIsBlamedAlone) {
  for (unsigned seed = 0; seed < 10; ++seed) {
    const Outcome outcome =
        simulate_gate({.layers = 200}, {.layers = 200, .layer_factor = 1.2}, Load::quiet, seed);
    EXPECT_EQ(outcome.verdict, Verdict::regression);
    EXPECT_EQ(failing(outcome.diff.layers).size(), 1);
  }
}

TEST(SlowSimulatedGate, MoreCoresGiveTheSameVerdictSooner) {
  const auto on = [](size_t cores) {
    return simulate_gates({.layers = 20}, {.layers = 20}, {Load::quiet, cores}, 50);
  };
  EXPECT_GE(on(16).passed, 49);
  EXPECT_LT(on(16).seconds, 0.7 * on(1).seconds);
  EXPECT_EQ(simulate_gates({}, {.cpu_ms = 21}, {Load::quiet, 16}, 100).passed, 0);
}

TEST(SlowSimulatedGate, ATailThatDoublesFailsAndOneThatStaysDoesNot) {
  const JudgeOptions options{
      .policy = {.thresholds = {0.5}, .metric_thresholds = {{"tail-threshold", 0.25}}}};
  const auto with_tail = [](double ms) {
    return SimulatedProgram{.cpu_ms = 2, .rare_every = 20, .rare_ms = ms, .is_periodic = false};
  };
  EXPECT_GE(simulate_gates(with_tail(8), with_tail(18), Load::quiet, 50, options).failed, 48);
  EXPECT_GE(simulate_gates(with_tail(8), with_tail(8), Load::quiet, 50, options).passed, 48);
}

auto is_for(Reason::Kind kind) { return testing::Contains(testing::Field(&Reason::kind, kind)); }

TEST(SimulatedGate, PlainRoundsDecideWhereASharedCoreMisleadsEitherWay) {
  const Outcome hidden = simulate_gate({}, {.deadline_ms = 30}, Load::quiet, 1);
  EXPECT_EQ(hidden.verdict, Verdict::regression);
  EXPECT_THAT(hidden.evidence.pairing, is_for(Reason::Kind::plain_rounds_decide));
  EXPECT_NEAR(hidden.diff.plain.value_or(Change()).ratio, 1.5, 0.1);
  // By hand, the deadline covers the added work.
  EXPECT_EQ(
      simulate_gate({.deadline_ms = 35}, {.cpu_ms = 28, .deadline_ms = 35}, Load::quiet, 1).verdict,
      Verdict::pass);
}

TEST(SimulatedGate, TheReportSaysWhenItsRoundsUsedOneThread) {
  const SimulatedProgram pool{.parallel_share = 0.8};
  const Outcome outcome = simulate_gate(pool, pool, Load::quiet, 1);
  EXPECT_EQ(outcome.evidence.overlap, Overlap::shared_core);
  EXPECT_THAT(outcome.evidence.pairing, is_for(Reason::Kind::one_thread));
}

TEST(SimulatedGate, ABudgetThatEndsBeforeTheFewestRoundsIsNoExit0) {
  const SimulatedProgram slow_start{.start_seconds = 3};
  for (unsigned seed = 0; seed < 20; ++seed) {
    const Outcome outcome = simulate_gate(slow_start, slow_start, Load::quiet, seed, {.budget = 5});
    EXPECT_TRUE(outcome.evidence.head_rounds >= 4 ||
                Comparison{{outcome}}.verdict(Tolerated::precision) == Verdict::inconclusive);
  }
  EXPECT_EQ(simulate_gates({.cpu_ms = 5}, {.cpu_ms = 1500}, Load::quiet, 20, {.budget = 5}).failed,
            20);
}

}  // namespace
}  // namespace bench::test
