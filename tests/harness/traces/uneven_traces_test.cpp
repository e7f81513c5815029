// Traces whose iterations are not all alike, and what the judge makes of them.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "baselines/judge/judge.hpp"
#include "baselines/model/aggregate.hpp"
#include "harness/traces/reader.hpp"
#include "reports/chrome_trace.hpp"
#include "reports/explanations.hpp"
#include "tests/support/samples.hpp"

namespace bench::test {
namespace {

// Calls by name and microseconds.
using TracedStep = std::vector<std::pair<std::string, int>>;

std::string event_text(const std::string& name, const std::string& category, int start, int length,
                       int thread = 1, int correlation = 0) {
  return fmt::format(
      R"({{"ph": "X", "name": "{}", "cat": "{}", "ts": {}, "dur": {}, "tid": {}, "args": {{"correlation": {}}}}},)",
      name, category, start, length, thread, correlation);
}

// As PyTorch writes it, or without `is_marked` as any tracer might.
std::string trace_of(const std::vector<TracedStep>& steps, bool is_marked = true) {
  std::string text = "[";
  int time = 0;
  for (const TracedStep& step : steps) {
    const int start = time;
    for (const auto& [name, length] : step) {
      text += event_text(name, is_marked ? "cpu_op" : "", time, length);
      time += length;
    }
    time += 5;
    if (is_marked) text += event_text("ProfilerStep#1", "user_annotation", start, time++ - start);
  }
  return text + "]";
}

Result result_of_text(const std::string& text, const TraceOptions& options = {}) {
  return std::get<Result>(read_saved(bytes_of(text), "t", options));
}

// Six runs a side.
Outcome judge_traces(const std::string& base, const std::string& head, size_t part = 0) {
  std::array<Samples, 2> sides;
  for (int run = 0; run < 6; ++run) {
    sides[0].add(result_of_text(base).cases.at(part));
    sides[1].add(result_of_text(head).cases.at(part));
  }
  return judge(sides[0], sides[1], Method::files, {}).outcome;
}

TracedStep usual_step(int second = 1000) {
  return {{"a", 1000}, {"b", second}, {"c", 500}, {"d", 500}};
}

TEST(UnevenTraces, AnEmptyOrUnfinishedLastStepIsDroppedAndHidesNothing) {
  for (const TracedStep& last : {TracedStep(), TracedStep{{"a", 1000}}}) {
    const std::string slow = trace_of({usual_step(3000), usual_step(3000), last});
    EXPECT_EQ(result_of_text(slow).cases[0].iterations().size(), 2);
    const Outcome result = judge_traces(trace_of({usual_step(), usual_step(), last}), slow);
    EXPECT_EQ(result.verdict, Verdict::regression);
    EXPECT_THAT(result.warnings, testing::Contains(testing::HasSubstr("dropped 1 marked")));
  }
}

TEST(UnevenTraces, ALayerThatRunsNowAndThenIsJudgedWhenItRuns) {
  const auto accumulating = [](size_t steps, int update) {
    std::vector<TracedStep> all(steps, usual_step());
    for (size_t at = 1; at < steps; at += 2) all[at].emplace_back("update", update);
    return trace_of(all);
  };
  EXPECT_EQ(judge_traces(accumulating(4, 1000), accumulating(4, 2000)).verdict,
            Verdict::regression);
  EXPECT_EQ(judge_traces(accumulating(7, 1000), accumulating(2, 1000)).verdict, Verdict::pass);
}

TEST(UnevenTraces, ARareCallThatOnlyOneSideCaughtIsNoRegression) {
  std::vector<TracedStep> steps(4, usual_step());
  const std::string base = trace_of(steps);
  steps[2].insert(steps[2].end(), {{"a", 5000}, {"checkpoint", 9000}});
  EXPECT_EQ(judge_traces(base, trace_of(steps)).verdict, Verdict::pass);
}

TEST(UnevenTraces, ARowWeighsAsOftenAsItRuns) {
  // Twenty steps, of which those from `first` up to `last` have a call of ten steps' length.
  const auto with_rare = [](size_t first, size_t last, int second = 1000) {
    std::vector<TracedStep> steps(20, usual_step(second));
    for (size_t at = first; at < last; ++at) steps[at].emplace_back("rare", 30'000);
    return trace_of(steps);
  };
  EXPECT_EQ(judge_traces(with_rare(0, 0), with_rare(1, 20)).verdict, Verdict::regression);
  EXPECT_EQ(judge_traces(with_rare(5, 6), with_rare(0, 20)).verdict, Verdict::regression);
  EXPECT_EQ(judge_traces(with_rare(0, 1), with_rare(5, 6)).verdict, Verdict::pass);
  const Change total =
      judge_traces(with_rare(5, 6), with_rare(5, 6, 2000)).diff.total.value_or(Change());
  EXPECT_NEAR(total.base_ms, 4.505, 1e-6);
  EXPECT_EQ(total.verdict, RowVerdict::slower);
}

TEST(UnevenTraces, SetUpAmongTheFirstCallsLeavesThePeriod) {
  const TracedStep cold = {{"a", 1000}, {"pack", 9}, {"b", 1000},
                           {"c", 500},  {"pack", 9}, {"d", 500}};
  const Case result = result_of_text(trace_of({cold, usual_step(), usual_step()}, false)).cases[0];
  EXPECT_EQ(result.iterations().size(), 3);
  for (const OpStats& op : aggregate_ops(result))
    EXPECT_EQ(op.calls_per_iteration, op.name == "pack" ? 0 : 1);

  const Outcome unsure = judge_traces(trace_of(std::vector(5, usual_step()), false),
                                      trace_of({cold, usual_step()}, false));
  EXPECT_EQ(unsure.verdict, Verdict::inconclusive);
  EXPECT_THAT(reason_text(unsure.reason), testing::HasSubstr("--iterations"));
}

TEST(UnevenTraces, AKernelBelongsToTheStepThatLaunchedIt) {
  const auto device_bound = [](int length) {
    std::string text = trace_of(std::vector(4, TracedStep{{"conv", 100}}));
    for (int step = 0; step < 4; ++step) {
      // Two kernels to a launch, as from a CUDA graph.
      text += event_text("gemm", "kernel", 50 + (step * length), length - 9, 7, step + 1) +
              event_text("relu", "kernel", 41 + ((step + 1) * length), 9, 7, step + 1) +
              event_text("cudaLaunchKernel", "cuda_runtime", (step * 106) + 1, 5, 1, step + 1);
    }
    return text;
  };
  for (const OpStats& op : aggregate_ops(result_of_text(device_bound(1000)).cases.at(1)))
    EXPECT_EQ(op.calls_per_iteration, 1);
  EXPECT_EQ(judge_traces(device_bound(1000), device_bound(3000), 1).verdict, Verdict::regression);
}

TEST(UnevenTraces, RunsOnSeveralThreadsKeepTheirOwnNodes) {
  std::string text = "[";
  for (const int thread : {1, 2}) {
    text += event_text("model_run", "Session", 10 * thread, 100, thread) +
            event_text("conv_kernel_time", "Node", 30 + thread, 50, thread);
  }
  const Case result = result_of_text(text).cases[0];
  EXPECT_EQ(result.iterations().size(), 2);
  EXPECT_EQ(aggregate_layers(result).size(), 1);
}

TEST(UnevenTraces, ABenchmarkThatNowFailsIsNoGain) {
  const auto report = [](const char* more) {
    return fmt::format(
        R"({{"benchmarks": [{{"name": "a", "real_time": 5}}, {{"name": "b", "real_time": 9{}}}]}})",
        more);
  };
  const Outcome result =
      judge_traces(report(""), report(R"(, "error_occurred": true, "error_message": "no memory")"));
  EXPECT_EQ(result.verdict, Verdict::inconclusive);
  EXPECT_THAT(result.warnings,
              testing::ElementsAre("dropped 'b', which failed or was skipped: no memory."));
}

TEST(UnevenTraces, ALaterRunsWarningsReachTheComparison) {
  std::string whole = trace_of({usual_step(), usual_step()});
  whole.pop_back();
  Samples side;
  for (const std::string& text : {whole, whole + R"({"ph": "X", "na)", whole + R"({"ph")"})
    side.add(result_of_text(text).cases[0]);
  EXPECT_THAT(side.info.warnings,
              testing::ElementsAre(testing::HasSubstr("stops inside an event")));
}

TEST(UnevenTraces, OneStrayCategoryDoesNotChooseTheDialect) {
  for (const char* category : {"Op", "Session", "Node"}) {
    const std::string text = trace_of({usual_step()}, false) + event_text("x", category, 9000, 1);
    EXPECT_EQ(result_of_text(text).cases[0].info.source, "chrome");
  }
}

TEST(UnevenTraces, OurOwnIsRefusedIfItHasNoEnd) {
  const std::string text =
      write_chrome_trace(result_of_text(trace_of({usual_step(), usual_step()})));
  EXPECT_THAT(error_of([&] { result_of_text(text.substr(0, text.rfind(",\n"))); }),
              testing::HasSubstr("is cut short"));
}

TEST(UnevenTraces, AVerboseLogMayHaveDecimalCommasAndBareReturns) {
  const std::string line = "onednn_verbose,exec,cpu,reorder,jit:uni,undef,src_f32,,,64,";
  const Case result = result_of_text(line + "1,5\r" + line + "2\r" + line + "1epoch\r").cases[0];
  EXPECT_EQ(total_time(aggregate_ops(result)), 3.5e6);
  EXPECT_THAT(result.info.warnings, testing::Contains(testing::HasSubstr("dropped 1 exec line")));
}

TEST(UnevenTraces, ATripThatACoarseClockPutsOutsideItsLoopIsStillThatLayer) {
  std::string text = "[" + event_text("model_run", "Session", 0, 100) +
                     event_text("loop_kernel_time", "Node", 0, 50);
  for (const int start : {10, 20, 30, 51}) text += event_text("body_kernel_time", "Node", start, 1);
  Samples side;
  side.add(result_in(text + "]").cases.at(0));
  ASSERT_THAT(names_of(side.info.rows), testing::ElementsAre("loop", "body"));
  EXPECT_EQ(side.whole[1][0].median, 4000);
}

}  // namespace
}  // namespace bench::test
