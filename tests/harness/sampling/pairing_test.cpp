// The table that turns two footprints into a pairing, and what the tracer gives it.

#include "harness/sampling/pairing.hpp"

#include <gmock/gmock.h>

#include "baselines/model/metrics.hpp"
#include "harness/sampling/made_files.hpp"
#include "harness/system/affinity.hpp"
#include "harness/system/process.hpp"
#include "harness/system/program.hpp"
#include "tests/support/samples.hpp"

namespace bench::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// Of a program that keeps one core busy and touches nothing, after `change`.
Footprint footprint(const std::function<void(Footprint&)>& change = [](Footprint& /*side*/) {}) {
  Footprint side{.usage = {.wall_ns = 100, .cpu_ns = 100},
                 .is_users_code = true,
                 .accesses = {.is_traced = true},
                 .samples = steady_side({{"step", "step", 10}}, 1)};
  change(side);
  return side;
}

PairingChoice for_both(const std::function<void(Footprint&)>& change,
                       const PairingLimits& limits = {}) {
  return choose_pairing({footprint(change), footprint(change)}, limits);
}

TEST(Pairing, OnlyBusySidesWithNothingInCommonShareACore) {
  const Pairing sharpest{Overlap::shared_core, true, false, Threads::as_configured, true};
  EXPECT_EQ(choose_pairing({footprint(), footprint()}, {}).pairing, sharpest);
  EXPECT_EQ(for_both([](Footprint& side) { side.accesses.appended = {"/log"}; }).pairing, sharpest);
  EXPECT_EQ(for_both([](Footprint& side) { side.usage.idle_ns = 5; }).pairing.overlap,
            Overlap::turns);
  EXPECT_TRUE(
      for_both([](Footprint& side) { side.usage.has_helpers = true; }).pairing.on_all_cores);
}

TEST(Pairing, OneThreadServesOnlyForPoolsThatKeepAsManyCoresBusy) {
  const auto pool = [](int64_t cpu_ns) {
    return footprint([&](Footprint& side) {
      side.usage = {.wall_ns = 100, .cpu_ns = cpu_ns, .has_helpers = true};
      side.capabilities.may_have_default_pool = true;
    });
  };
  EXPECT_EQ(choose_pairing({pool(190), pool(195)}, {}).pairing.threads, Threads::one);
  EXPECT_TRUE(choose_pairing({pool(190), pool(150)}, {}).pairing.on_all_cores);
  EXPECT_TRUE(choose_pairing({pool(150), pool(190)}, {}).pairing.on_all_cores);
}

TEST(Pairing, SidesThatCouldMeetRunApart) {
  const std::vector<std::function<void(Footprint&)>> habits = {
      [](Footprint& side) { side.accesses.written = side.accesses.in_use = {"/index"}; },
      [](Footprint& side) { side.accesses.bound = {"port 8000"}; },
      [](Footprint& side) { side.accesses.servers = {"127.0.0.1:5432"}; },
      [](Footprint& side) { side.accesses.is_traced = false; }};
  for (const auto& habit : habits) EXPECT_EQ(for_both(habit).pairing.overlap, Overlap::apart);
  const Pairing in_setup =
      for_both([](Footprint& side) { side.accesses.written = {"/lock"}; }).pairing;
  EXPECT_EQ(in_setup.overlap, Overlap::shared_core);
  EXPECT_FALSE(in_setup.starts_together);
}

TEST(Pairing, RoundsRunAtOnceOnlyWhereTwoStartsOfOneSideCannotMeet) {
  const auto at_once = [](const std::function<void(Footprint&)>& change) {
    return choose_pairing({footprint(), footprint(change)}, {.cores = 4, .memory_bytes = 8e9})
        .pairing.parallel_rounds;
  };
  EXPECT_EQ(at_once([](Footprint& /*side*/) {}), 4);
  EXPECT_EQ(at_once([](Footprint& side) { side.samples.metrics[kPeakMemoryMetric] = {2e9}; }), 2);
  const std::vector<std::function<void(Footprint&)>> habits = {
      [](Footprint& side) { side.would_meet_itself = true; },
      [](Footprint& side) { side.accesses.bound = {"port 8000"}; },
      [](Footprint& side) { side.accesses.servers = {"127.0.0.1:5432"}; },
      [](Footprint& side) { side.accesses.uses_device = true; },
      [](Footprint& side) { side.usage.has_helpers = true; }};
  for (const auto& habit : habits) EXPECT_EQ(at_once(habit), 1);
}

TEST(Pairing, PairsGetOneThreadOfEachCoreOfOneKind) {
  const ScratchFolder topology;
  for (size_t cpu = 0; cpu < 6; ++cpu) {
    const Path folder = topology.path() / fmt::format("cpu{}", cpu);
    for (const char* part : {"topology", "cache/index0"}) make_folders(folder / part);
    write_file(folder / "topology/thread_siblings_list",
               std::to_string(cpu < 4 ? cpu / 2 * 2 : cpu));
    write_file(folder / "cache/index0/size", cpu < 4 ? "48K" : "32K");
  }
  EXPECT_THAT(like_cores_among({1, 2, 3, 4, 5, 0}, topology.path()), ElementsAre(1, 2));
  EXPECT_THAT(like_cores_among({4, 5, 0}, topology.path()), ElementsAre(4, 5));
}

TEST(Pairing, AServerThatBothWaitForWithholdsThePassOfAPullRequest) {
  const auto client = [](Footprint& side) {
    side.accesses.servers = {"127.0.0.1:8000"};
    side.usage.cpu_ns = 20;
  };
  EXPECT_EQ(for_both(client, {.has_two_versions = true}).gaps.at(0).name, "127.0.0.1:8000");
  EXPECT_THAT(for_both(client).gaps, IsEmpty());
}

class Traced : public testing::Test {
 protected:
  Accesses run(const std::string& command) const {
    const Capture log;
    Process({.command = {"sh", "-c", command},
             .variables = process_variables(),
             .is_supervised = true,
             .folder = top,
             .file_log = log.descriptor()})
        .wait(60);
    return read_file_log(log.path());
  }

  void SetUp() override {
    if (!run("true").is_traced) GTEST_SKIP() << "tracing is forbidden here";
  }

  ScratchFolder folder;
  Path top = canonical(folder.path());
};

TEST_F(Traced, OnlyARunWhoseFilesAreItsOwnWouldNotMeetItself) {
  for (const char* command : {"f=$(mktemp) && echo > $f && rm $f",
                              "d=$(mktemp -d) && echo > $d/file && rm -r $d", "mkdir cache"})
    EXPECT_FALSE(run(command).would_meet_itself()) << command;
  for (const char* command :
       {"echo >> log", "flock . true", "echo > pid && rm pid", "mkdir lock && rmdir lock"})
    EXPECT_TRUE(run(command).would_meet_itself()) << command;
}

TEST_F(Traced, ReadsWritesAppendsAndLocksAreToldApart) {
  for (const char* name : {"input", "log", "old", "lock"}) write_file(top / name, "x");
  const Accesses seen = run(
      "cat input absent; echo >>log; mkdir -p . new; echo >new/a; mv new/a old; flock 3 3<lock");
  EXPECT_TRUE(seen.inputs().contains(top / "input"));
  EXPECT_THAT(seen.appended, ElementsAre(top / "log"));
  EXPECT_THAT(seen.created, ElementsAre(top / "new", top / "new/a"));
  EXPECT_THAT(seen.written, ElementsAre(top / "lock", top / "new", top / "new/a", top / "old"));
}

TEST_F(Traced, EachSideGetsItsOwnVersionOfWhatTheyMakeDifferently) {
  const auto cached = [](const std::string& text) {
    return "test -e cache || { mkdir cache; printf " + text + " >cache/kernel; }; cat cache/kernel";
  };
  for (const std::string head : {"base", "head"}) {
    std::filesystem::remove_all(top / "cache");
    {
      MadeFiles made;
      const Accesses first = run(cached("base"));
      ASSERT_TRUE(made.set_aside(first, run(cached(head))));
      run(cached(head));
      EXPECT_EQ(made.compare().empty(), head == "base");
      for (const size_t side : {0U, 1U, 0U}) {
        made.with_versions_of(side, [](const Start& /*start*/) { return nullptr; })({});
        EXPECT_EQ(read_file(top / "cache/kernel"), side == 0 ? "base" : head);
      }
    }
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(top), {}), head == "base" ? 1 : 0);
  }
}

TEST(Capture, KeepsOnlyTheEndOfALongOutput) {
  Capture printed;
  const std::string block(Capture::kBlockBytes, 'x');
  for (int count = 0; count < 100; ++count) {
    write_all(printed.descriptor(), block);
    printed.trim();
    EXPECT_LE(printed.size() - printed.trimmed(), 17 * Capture::kBlockBytes);
  }
  EXPECT_EQ(printed.block_at(0), std::string(Capture::kBlockBytes, '\0'));
  EXPECT_THAT(printed.tail(), testing::EndsWith("xxx"));
}

}  // namespace
}  // namespace bench::test
