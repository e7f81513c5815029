#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "baselines/judge/findings.hpp"
#include "baselines/judge/tournament.hpp"
#include "baselines/model/metrics.hpp"

namespace bench {
namespace {

// Each round's ratio is off by `noise`, and the first guesses by far more.
Tournament settled(const std::vector<double>& times, double noise, std::mt19937& random) {
  std::normal_distribution<double> normal;
  Tournament tournament([&](size_t first, size_t second) {
    return std::log(times[first] / times[second]) + (noise * normal(random));
  });
  std::vector<Tournament::Entrant> entrants;
  entrants.reserve(times.size());
  for (const double time : times) entrants.push_back({std::log(time) + (0.3 * normal(random))});
  tournament.settle(entrants);
  return tournament;
}

TEST(Tournament, EqualCasesAreRarelyToldApartAndAFasterOneComesFirst) {
  std::mt19937 random(1);
  for (const double noise : {0.005, 0.03}) {
    int apart = 0;
    int first = 0;
    for (int trial = 0; trial < 400; ++trial) {
      apart += settled({1, 1}, noise, random).places()[1].second == 2 ? 1 : 0;
      first += settled({1, 2, 1, 0.95, 1.1}, noise, random).places()[0].first == 3 ? 1 : 0;
    }
    EXPECT_LE(apart, 20) << noise;
    EXPECT_GE(first, 380) << noise;
  }
}

TEST(Tournament, ItsRoundsGoToTheLeadersAndItsIntervalsHoldTheTruth) {
  std::mt19937 random(1);
  const std::vector<double> times = {8, 1, 1.01, 4};
  int misses = 0;
  size_t far_rounds = 0;
  size_t near_rounds = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const Tournament tournament = settled(times, 0.02, random);
    const Gap gap = tournament.gap(2, 0);
    misses += std::abs(gap.value - std::log(times[2] / times[0])) > gap.margin ? 1 : 0;
    far_rounds += tournament.rounds_of(0);
    near_rounds += std::min(tournament.rounds_of(1), tournament.rounds_of(2));
  }
  EXPECT_LE(misses, 6);
  EXPECT_GT(near_rounds, 3 * far_rounds);
}

// For the faults that not every CPU shows. Its roof is 1 ms.
Case with_product(int64_t ms, const std::function<void(CaseInfo&)>& change) {
  const int64_t ns = ms * 1'000'000;
  Case own{.rounds = {{{{0, ns, {{0, 0, 0, ns, ns}}}}}}};
  own.info.rows = {{.name = "product",
                    .op = "Linear",
                    .inputs = {{"64x64", "float32:contiguous"}},
                    .cost = {.flops = 1, .compute_roof_ns = 1'000'000}}};
  change(own.info);
  return own;
}

std::string told(const Case& own, const Result& result = {}) {
  std::string text;
  for (const Finding& finding : findings_of(own, result))
    text += fmt::format("{} {:.1f}", name_of(kFindingKinds, finding.kind), finding.ms);
  return text;
}

TEST(Findings, DenormalsAreBlamedOnlyWhereTheyCostTime) {
  const auto denormal = [](CaseInfo& info) { info.rows[0].denormals.weights = 100; };
  EXPECT_EQ(told(with_product(20, denormal)), "denormals 18.5");
  EXPECT_EQ(told(with_product(2, denormal)), "");
}

TEST(Findings, ATypeIsEmulatedOnlyOnACpuThatLacksIt) {
  const auto on = [](const std::string& sets) {
    return with_product(5, [&](CaseInfo& info) {
      info.rows[0].inputs[0].layout = "bfloat16:contiguous";
      info.environment.facts["instruction_sets"] = sets;
    });
  };
  EXPECT_EQ(told(on("avx2 fma")), "emulated_type 3.5");
  EXPECT_EQ(told(on("avx512f avx512_bf16")), "");
}

TEST(Findings, TheDefaultProviderIsAFallOnlyBesideAnother) {
  const auto beside = [](const char* provider) {
    return with_product(2, [&](CaseInfo& info) {
      info.traits.kernels_are_providers = true;
      info.rows[0].kernel = "CPUExecutionProvider";
      info.rows.push_back({.name = "other", .kernel = provider});
    });
  };
  EXPECT_EQ(told(beside("XnnpackExecutionProvider")), "other_provider 1.0");
  EXPECT_EQ(told(beside("CPUExecutionProvider")), "");
}

TEST(Findings, ThreadsThatSpinAreFoundOutByTheCaseWithOne) {
  const auto with_threads = [](int64_t threads, int64_t ms) {
    return with_product(ms, [&](CaseInfo& info) {
      info.config["threads"] = threads;
      info.metrics[kCpuTimeMetric] = threads * ms * 1'000'000;
    });
  };
  EXPECT_EQ(told(with_threads(2, 4)), "");
  EXPECT_EQ(told(with_threads(2, 4), {{with_threads(1, 4)}}), "idle_threads 2.0");
  EXPECT_EQ(told(with_threads(2, 2), {{with_threads(1, 4)}}), "");
}

}  // namespace
}  // namespace bench
