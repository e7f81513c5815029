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
  MadeUpService(Service service, std::mt19937& random, double& seconds, bool is_forked = false)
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

// Whole gates, in which the two sides draw by themselves.
std::map<Verdict, int> gates(const Service& base, const Service& head, const Policy& policy,
                             unsigned count) {
  std::map<Verdict, int> verdicts;
  for (unsigned seed = 0; seed < count; ++seed) {
    std::mt19937 random(seed);
    double seconds = 0;
    const auto kind = [&](const Service& service) -> StartWorker {
      return [&](bool /*afresh*/) {
        return std::make_unique<MadeUpService>(service, random, seconds);
      };
    };
    Sampler sampler({kind(base), kind(head)}, {[&] { return seconds; }, [](Samples& /*side*/) {}});
    ++verdicts[sampler.sample_until_decided({.policy = policy})[0].verdict];
  }
  return verdicts;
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
int failures_among_forks(double slowdown, unsigned count) {
  int failures = 0;
  for (unsigned seed = 0; seed < count; ++seed) {
    std::mt19937 random(seed);
    double seconds = 0;
    const auto kind = [&](double usual_ms) -> StartWorker {
      return [&, usual_ms, ms = 0.0](bool afresh) mutable {
        if (afresh || ms == 0) ms = usual_ms * (std::bernoulli_distribution()(random) ? 1.05 : 1);
        return std::make_unique<MadeUpService>(stalling(ms, 0, 0), random, seconds, true);
      };
    };
    Sampler sampler({kind(50), kind(50 * slowdown)},
                    {[&] { return seconds; }, [](Samples& /*side*/) {}});
    failures += sampler.sample_until_decided({})[0].verdict == Verdict::regression ? 1 : 0;
  }
  return failures;
}

TEST(SlowService, ALayoutThatForksShareIsNoRegression) {
  EXPECT_LE(failures_among_forks(1, 200), 1);
  EXPECT_EQ(failures_among_forks(1.15, 20), 20);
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
