// Tails, rare costs and tokens, on made-up times.

#include <gmock/gmock.h>

#include <random>

#include "baselines/history/record.hpp"
#include "baselines/judge/judge.hpp"
#include "harness/sampling/sampler.hpp"
#include "reports/explanations.hpp"
#include "tests/support/samples.hpp"

namespace bench::test {
namespace {

// Milliseconds for one request.
using Service = std::function<double(std::mt19937& random)>;

class MadeUpService : public Worker {
 public:
  MadeUpService(Service service, std::mt19937& random, double& seconds, bool is_forked)
      : service_(std::move(service)), random_(random), seconds_(seconds), is_forked_(is_forked) {}

  Capabilities capabilities() const override { return {.is_forked = is_forked_}; }
  std::vector<int64_t> take_turn(const Turn& turn) override {
    std::vector<int64_t> durations(turn.iterations);
    for (int64_t& ns : durations) {
      ns = std::llround(1e6 * service_(random_) * std::lognormal_distribution(0.0, 0.01)(random_));
      result_.rounds[0].iterations.push_back({0, ns, {{0, 0, 0, ns, ns}}});
      seconds_ += 1e-9 * static_cast<double>(ns);
    }
    return durations;
  }
  Result finish() override { return {{result_}}; }

 private:
  Service service_;
  std::mt19937& random_;
  double& seconds_;
  bool is_forked_;
  Case result_{.info = {.rows = {{.name = "step", .op = "step"}}}, .rounds = {{}}};
};

// What a round's process serves, given whether its program was started anew.
using Program = std::function<Service(bool afresh, std::mt19937& random)>;

// Whole gates, in which the two sides draw by themselves.
std::map<Verdict, int> gates(const Program& base, const Program& head, const Policy& policy,
                             unsigned count, bool is_forked) {
  std::map<Verdict, int> verdicts;
  for (unsigned seed = 0; seed < count; ++seed) {
    std::mt19937 random(seed);
    double seconds = 0;
    const auto kind = [&](const Program& program) -> StartWorker {
      return [&, program](bool afresh) {
        return std::make_unique<MadeUpService>(program(afresh, random), random, seconds, is_forked);
      };
    };
    Sampler sampler({kind(base), kind(head)}, {[&] { return seconds; }, [](Samples& /*side*/) {}});
    ++verdicts[sampler.sample_until_decided({.policy = policy})[0].verdict];
  }
  return verdicts;
}

std::map<Verdict, int> gates(const Service& base, const Service& head, const Policy& policy,
                             unsigned count) {
  const auto serving = [](const Service& service) -> Program {
    return [&](bool /*afresh*/, std::mt19937& /*random*/) { return service; };
  };
  return gates(serving(base), serving(head), policy, count, false);
}

Service stalling(double usual_ms, double chance, double stall_ms) {
  return [=](std::mt19937& random) {
    return usual_ms + (std::bernoulli_distribution(chance)(random) ? stall_ms : 0);
  };
}

TEST(SlowService, ACostInOneCallOfFiftyFailsAndOneThatBothSidesHaveDoesNot) {
  const Service rare = stalling(20, 0.02, 300);
  const int caught = gates(stalling(20, 0, 0), rare, {}, 100)[Verdict::regression];
  EXPECT_GE(caught, 93);
  EXPECT_LE(gates(rare, rare, {}, 100)[Verdict::regression], 1);
  RecordProperty("caught", caught);
}

// Half of a program's starts have a layout that costs 5%, and its forks inherit that.
Program with_luck(double usual_ms) {
  return [=, ms = 0.0](bool afresh, std::mt19937& random) mutable {
    if (afresh || ms == 0) ms = usual_ms * (std::bernoulli_distribution()(random) ? 1.05 : 1);
    return stalling(ms, 0, 0);
  };
}

TEST(SlowService, ALayoutThatForksShareIsNoRegression) {
  EXPECT_LE(gates(with_luck(50), with_luck(50), {}, 200, true)[Verdict::regression], 1);
  EXPECT_EQ(gates(with_luck(50), with_luck(57.5), {}, 20, true)[Verdict::regression], 20);
}

// The total is far over its limit, and the layer is so near its own that it is a suspect only
// later.
TEST(SlowService, OnlyTheFirstCulpritNeedsFreshStarts) {
  int fresh_starts = 0;
  const auto taking = [&](double ms) -> Program {
    return [&, ms](bool afresh, std::mt19937& /*random*/) {
      fresh_starts += afresh ? 1 : 0;
      return stalling(ms, 0, 0);
    };
  };
  EXPECT_EQ(gates(taking(50), taking(55), {}, 20, true)[Verdict::regression], 20);
  EXPECT_EQ(fresh_starts, 20 * 2 * 4);
}

// One request in twenty takes longer, by a heavy-tailed amount. The mean stays within its limit.
Service heavy_tailed(double scale) {
  return [=](std::mt19937& random) {
    return std::bernoulli_distribution(0.05)(random)
               ? scale * std::lognormal_distribution(1.0, 0.5)(random)
               : 2;
  };
}

TEST(SlowService, ATailThatDoublesFailsAndAHeavyOneDoesNot) {
  const Policy policy{.thresholds = {0.5, 0.5, 0.5},
                      .metric_thresholds = {{"tail-threshold", 0.25}}};
  const int caught = gates(heavy_tailed(2), heavy_tailed(4), policy, 50)[Verdict::regression];
  std::map<Verdict, int> unchanged = gates(heavy_tailed(2), heavy_tailed(2), policy, 50);
  EXPECT_GE(caught, 48);
  EXPECT_LE(unchanged[Verdict::regression], 1);
  EXPECT_GE(unchanged[Verdict::pass], 48);
  RecordProperty("caught", caught);
  RecordProperty("passed", unchanged[Verdict::pass]);
}

TEST(Tail, TooFewRequestsAreNoPass) {
  const Samples side = steady_side({{"a", "A", 1}}, 8);
  const InterimOutcome interim =
      judge(side, side, Method::paired, {.metric_thresholds = {{"tail-threshold", 0.25}}});
  EXPECT_EQ(interim.outcome.verdict, Verdict::inconclusive);
  EXPECT_TRUE(interim.wants_long_rounds);
  EXPECT_THAT(not_checked_texts(interim.outcome),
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
