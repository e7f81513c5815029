#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <algorithm>
#include <atomic>
#include <tuple>

#include "baselines/model/buffers.hpp"
#include "harness/engine/arena.hpp"
#include "harness/engine/profiler.hpp"
#include "harness/engine/verify.hpp"
#include "harness/runtimes/engine/preparation.hpp"
#include "harness/runtimes/engine/workload.hpp"
#include "harness/sampling/measure.hpp"
#include "harness/system/limits.hpp"
#include "tests/support/samples.hpp"

namespace {

std::atomic<size_t> allocations = 0;

}  // namespace

void* operator new(size_t size) {
  ++allocations;
  return std::malloc(size);
}
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return operator new(size);
}
void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, size_t /*size*/) noexcept { std::free(block); }

namespace bench::test {
namespace {

CaseInfo plan_of(const Strings& options) {
  const Prepared prepared = prepare(spec_of(options), built_in_registry());
  return describe_plan(make_plan(prepared.graph, *prepared.backend, prepared.lookahead));
}

TEST(Arena, BuffersThatLiveTogetherNeverOverlap) {
  EXPECT_TRUE(rc::check([](const std::vector<std::tuple<uint16_t, uint8_t, uint8_t>>& draws) {
    std::vector<Lifetime> lives;
    lives.reserve(draws.size());
    for (const auto& [bytes, a, b] : draws)
      lives.push_back({size_t{bytes} + 1, std::min(a, b), std::max(a, b)});
    const Arena arena = place_buffers(lives);
    for (size_t i = 0; i < lives.size(); ++i) {
      RC_ASSERT(arena.offsets[i] + lives[i].bytes <= arena.bytes);
      for (size_t j = 0; j < i; ++j) {
        const bool together = lives[i].first <= lives[j].last && lives[j].first <= lives[i].last;
        RC_ASSERT((!together || arena.offsets[i] + lives[i].bytes <= arena.offsets[j] ||
                   arena.offsets[j] + lives[j].bytes <= arena.offsets[i]));
      }
    }
  }));
}

TEST(Plan, ResnetsActivationsAreNearTheLargestLiveSetAndSwappedWeightsUnder25MB) {
  const Memory memory =
      plan_of({{"net", "resnet"}, {"swap-weights", "true"}}).memory.value_or(Memory());
  EXPECT_LE(static_cast<double>(memory.peak_activation_bytes),
            1.15 * static_cast<double>(memory.live_activation_bytes));
  EXPECT_GT(memory.weight_bytes, 102e6);
  EXPECT_LT(memory.peak_weight_bytes, 25e6);
}

TEST(Plan, LabelsNumberEachOperatorAndBackwardStepsMirrorThem) {
  std::map<std::string, std::string> labels;
  for (const Row& row : plan_of({{"net", "lenet"}, {"train", "true"}}).rows)
    labels[row.name] = row.label;
  EXPECT_EQ(labels["conv2"], "Convolution_2");
  EXPECT_EQ(labels["conv2_backward"], "_backward_Convolution_2");
  EXPECT_EQ(labels["conv1_weight_update"], "sgd_update_1");
}

// oneDNN allocates inside its own calls, so the harness is watched on the other backend.
TEST(Executor, AllocatesNothingInsideAnIteration) {
  for (const Strings& options :
       {Strings{{"net", "lenet"}, {"backend", "eigen"}, {"swap-weights", "true"}},
        Strings{{"net", "sparse_linear"}, {"backend", "eigen"}, {"train", "true"}}}) {
    Workload workload(spec_of(options), built_in_registry());
    std::vector<int64_t> stamps(workload.executor().step_count() + 1);
    const size_t before = allocations;
    profile_iteration(workload.executor(), stamps);
    EXPECT_EQ(allocations, before);
    EXPECT_GT(before, 0);
  }
}

TEST(Swapping, GivesTheOutputsOfANormalRunWithAnyLookahead) {
  const auto expected = run_for_outputs(prepare(spec_of({{"net", "lenet"}}), built_in_registry()));
  for (const char* lookahead : {"0", "1", "50"}) {
    EXPECT_EQ(run_for_outputs(prepare(
                  spec_of({{"net", "lenet"}, {"swap-weights", "true"}, {"lookahead", lookahead}}),
                  built_in_registry())),
              expected);
  }
}

TEST(Swapping, EachLoadEndsBeforeItsLayerAndMemoryStaysWithinThePlan) {
  const Case result = measure_case(spec_of({{"net", "lenet"}, {"swap-weights", "true"}}),
                                   built_in_registry(), {50, 0})
                          .cases.at(0);
  const Memory memory = result.info.memory.value_or(Memory());
  for (const Iteration* iteration : result.iterations()) {
    std::map<std::string, Span> spans;
    for (const Span& span : iteration->spans) spans[result.info.rows[span.row].name] = span;
    for (const std::string layer : {"conv1", "conv2", "fc1", "fc2"}) {
      EXPECT_LE(spans.at(layer + "_load").start + spans.at(layer + "_load").duration,
                spans.at(layer).start);
      EXPECT_GE(spans.at(layer + "_unload").start,
                spans.at(layer).start + spans.at(layer).duration);
    }
    const std::vector<BufferEvent> events = buffer_events(result.info, *iteration);
    EXPECT_LE(std::ranges::max(events, {}, &BufferEvent::bytes_in_use).bytes_in_use,
              memory.peak_weight_bytes + memory.peak_activation_bytes + memory.scratch_bytes);
    EXPECT_EQ(events.back().bytes_in_use, 0);
  }
}

TEST(Cases, AnIdHasOnlyWhatIsNotAtItsDefault) {
  EXPECT_EQ(spec_of({{"net", "resnet"}, {"batch", "1"}, {"backend", "onednn"}}).id(), "resnet");
  EXPECT_EQ(
      spec_of({{"model", "a/b/net.onnx"}, {"threads", "all"}, {"fuse", "true"}, {"batch", "08"}})
          .id(),
      "net,batch=8,threads=all,fuse");
  EXPECT_EQ(spec_of({{"net", "sparse_linear"}, {"batch", "32"}}).id(), "sparse_linear");
  EXPECT_EQ(spec_of({{"net", "sparse_linear"}, {"batch", "1"}}).id(), "sparse_linear,batch=1");
  EXPECT_EQ(spec_of({{"model", "m"}, {"shape", "4x3"}, {"batch", "1"}}).id(),
            "m,shape=4x3,batch=1");
  EXPECT_EQ(expand_sweeps({{"net", "a,b"}, {"batch", "1, 2,1"}}).size(), 4);
  EXPECT_THAT(error_of([] { CaseSpec::from_request({{"from-a-later-release", true}}); }),
              testing::HasSubstr("unknown case option"));
}

TEST(Containers, TheTightestLimitOfAnyAncestorCounts) {
  const ScratchFolder root;
  const auto put = [&](const std::string& name, const char* content) {
    make_folders((root.path() / name).parent_path());
    write_file(root.path() / name, content);
  };
  put("proc/self/cgroup", "0::/jobs/one\n4:memory:/old\n");
  put("sys/fs/cgroup/jobs/cpu.max", "150000 100000\n");
  put("sys/fs/cgroup/jobs/one/cpu.max", "max 100000\n");
  put("sys/fs/cgroup/jobs/one/memory.max", "2000\n");
  put("sys/fs/cgroup/memory/old/memory.limit_in_bytes", "1000\n");
  EXPECT_EQ(container_limits(root.path()).cores, 1.5);
  EXPECT_EQ(container_limits(root.path()).memory_bytes, 1000);
}

}  // namespace
}  // namespace bench::test
