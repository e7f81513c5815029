// How two workers take turns, and the clock that they are timed by.

#include <gmock/gmock.h>

#include <set>
#include <thread>

#include "harness/engine/registry.hpp"
#include "harness/runtimes/engine/engine_worker.hpp"
#include "harness/sampling/rounds.hpp"
#include "harness/sampling/short_turns.hpp"
#include "harness/system/affinity.hpp"
#include "harness/system/wait_log.hpp"
#include "tests/support/samples.hpp"

namespace bench::test {
namespace {

int64_t own_cpu_ns() {
  timespec time{};
  ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return (time.tv_sec * 1'000'000'000) + time.tv_nsec;
}

TEST(OwnTime, CountsWorkAndSleepButNotTheWaitForACore) {
  if (!OwnClock().works()) GTEST_SKIP() << "this kernel counts no waits";
  constexpr int64_t kEach = 100'000'000;
  const size_t cpu = usable_cpus(0)[0];
  std::vector<std::jthread> rivals(7);
  for (std::jthread& rival : rivals) {
    rival = std::jthread([cpu](const std::stop_token& stop) {
      bind_to_cpu(0, cpu);
      while (!stop.stop_requested()) {
      }
    });
  }
  std::jthread([&] {
    bind_to_cpu(0, cpu);
    OwnClock clock;
    WaitLog log;
    log.resume();
    const int64_t start = clock.restart();
    for (const int64_t end = own_cpu_ns() + kEach; own_cpu_ns() < end;) {
    }
    log.pause();
    const int64_t logged = log.own_time(now_ns()) - start;
    std::this_thread::sleep_for(std::chrono::nanoseconds(kEach));
    const int64_t own = clock.now() - start;
    const auto is_near = [](int64_t ns) {
      return testing::AllOf(testing::Gt(ns * 9 / 10), testing::Lt(ns * 5 / 2));
    };
    EXPECT_THAT(own, is_near(2 * kEach));
    EXPECT_THAT(logged, is_near(kEach));
    EXPECT_GT(now_ns() - start, 2 * own);
  }).join();
}

class ScriptedWorker : public Worker {
 public:
  ScriptedWorker(Usage usage, std::vector<Turn>& turns) : usage_(usage), turns_(turns) {
    turns_.clear();
  }

  Capabilities capabilities() const override { return {.has_own_time = true}; }
  Usage usage() const override { return usage_; }
  std::vector<int64_t> take_turn(const Turn& turn) override {
    turns_.push_back(turn);
    std::vector<int64_t> durations(turn.iterations, 10'000'000);
    return durations;
  }
  Result finish() override { return {}; }

 private:
  Usage usage_;
  std::vector<Turn>& turns_;
};

TEST(Turns, AWaitThatFellIntoAReadingOfTheClockIsNotTakenOff) {
  EXPECT_EQ(own_part(2'000, 30'000, 32'000), 2'000);
  EXPECT_EQ(own_part(3'502'000, 3'000'000, 2'000), 504'000);
  EXPECT_EQ(own_part(500'000, 3'000'000, 2'000), 500'000);
}

constexpr Pairing kSharpest{Overlap::shared_core, true};

TEST(Turns, ARoundThatContradictsItsPairingIsTakenAgainUnderAPlainerOne) {
  for (const auto& [usage, expected] : std::vector<std::pair<Usage, Pairing>>{
           {{}, kSharpest},
           {{.wall_ns = 100, .idle_ns = 50}, {Overlap::turns, true}},
           {{.has_helpers = true}, {Overlap::turns, false, true}}}) {
    std::array<std::vector<Turn>, 2> turns;
    const auto kind = [&](size_t side, Usage own) -> StartWorker {
      return [&turns, side, own](const Start& /*start*/) {
        return std::make_unique<ScriptedWorker>(own, turns.at(side));
      };
    };
    std::mt19937 random(1);
    const RoundPlan plan{.pairing = kSharpest, .first_cpu = 0, .first_request = 7};
    EXPECT_EQ(take_round({kind(0, {}), kind(1, usage)}, plan, random)[0].pairing, expected);
    for (const std::vector<Turn>& side : turns) {
      EXPECT_EQ(side.at(0).first_request, 7);
      for (const Turn& turn : side) EXPECT_EQ(turn.by_own_time, expected.by_own_time);
    }
  }
}

// Notes the threads that drive its turns, by whether those are profiled.
class ProfilingWorker : public Worker {
 public:
  explicit ProfilingWorker(std::array<std::set<std::thread::id>, 2>& drivers) : drivers_(drivers) {}

  Capabilities capabilities() const override {
    return {.profiling_costs_time = true, .has_own_time = true};
  }
  std::vector<int64_t> take_turn(const Turn& turn) override {
    drivers_.at(turn.is_profiled ? 1 : 0).insert(std::this_thread::get_id());
    std::vector<int64_t> durations(turn.iterations, 10'000'000);
    return durations;
  }
  Result finish() override { return {}; }

 private:
  std::array<std::set<std::thread::id>, 2>& drivers_;
};

TEST(Turns, TheSidesRunAtOnceForTheTotalAndOneByOneForTheRows) {
  std::array<std::array<std::set<std::thread::id>, 2>, 2> drivers;
  const auto kind = [&](size_t side) -> StartWorker {
    return [&, side](const Start& /*start*/) {
      return std::make_unique<ProfilingWorker>(drivers.at(side));
    };
  };
  std::mt19937 random(1);
  take_round({kind(0), kind(1)}, {.pairing = kSharpest}, random);
  drivers[0][0].merge(drivers[1][0]);
  drivers[0][1].merge(drivers[1][1]);
  EXPECT_GT(drivers[0][0].size(), 1);
  EXPECT_THAT(drivers[0][1], testing::ElementsAre(std::this_thread::get_id()));
}

std::vector<LayerEstimate> millisecond_layers(std::string_view letters) {
  std::vector<LayerEstimate> layers;
  for (const char letter : letters) layers.push_back({{letter}, 1'000'000});
  return layers;
}

TEST(Turns, ShortOnesStopOnlyWhereTheLayersLineUpAndNotAlwaysThere) {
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
  EXPECT_TRUE(turns.has_stops());
  EXPECT_FALSE(ShortTurns(millisecond_layers(base), {}).has_stops());
  EXPECT_FALSE(ShortTurns(millisecond_layers("abcd"), millisecond_layers("abcd")).has_stops());
}

// Counts the stops that it is asked for.
class StoppingWorker : public Worker {
 public:
  StoppingWorker(bool has_own_time, int& stops) : has_own_time_(has_own_time), stops_(stops) {}

  Capabilities capabilities() const override {
    return {.layers = millisecond_layers("abcdefghij"), .has_own_time = has_own_time_};
  }
  void run_until(size_t /*layer*/) override { ++stops_; }
  std::vector<int64_t> take_turn(const Turn& turn) override {
    std::vector<int64_t> durations(turn.iterations, 10'000'000);
    return durations;
  }
  Result finish() override { return {}; }

 private:
  bool has_own_time_;
  int& stops_;
};

TEST(Turns, ShortOnesServeUnclearRowsAndABaseWithoutOwnTime) {
  const auto stops_with = [](bool needs_rows, bool base_has_own_time) {
    std::array<int, 2> stops{};
    const auto kind = [&](size_t side, bool has_own_time) -> StartWorker {
      return [&, side, has_own_time](const Start& /*start*/) {
        return std::make_unique<StoppingWorker>(has_own_time, stops.at(side));
      };
    };
    std::mt19937 random(1);
    take_round({kind(0, base_has_own_time), kind(1, true)},
               {.length = {.needs_rows = needs_rows}, .pairing = kSharpest}, random);
    EXPECT_EQ(stops[0], stops[1]);
    return stops[0];
  };
  EXPECT_GT(stops_with(true, true), 0);
  EXPECT_EQ(stops_with(false, true), 0);
  EXPECT_GT(stops_with(false, false), 0);
}

TEST(Turns, ALongRoundHasItsCallsAndAFarSlowerHeadOnlyOne) {
  EXPECT_EQ(shape_of_round({{20'000'000, 20'000'000}}, {.long_calls = 3000}).profiled, 3000);
  EXPECT_EQ(shape_of_round({{5'000'000, 5'000'000'000}}, {}).profiled, 1);
}

TEST(Turns, ShortOnesMakeOneIterationWithoutThePauses) {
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
