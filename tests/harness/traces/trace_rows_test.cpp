#include <gmock/gmock.h>

#include <tuple>

#include "baselines/judge/judge.hpp"
#include "baselines/model/aggregate.hpp"
#include "baselines/model/metrics.hpp"
#include "harness/gate/files.hpp"
#include "harness/gate/older_rows.hpp"
#include "harness/traces/scanner.hpp"
#include "tests/support/samples.hpp"

namespace bench::test {
namespace {

using testing::ElementsAre;

Case case_read(const std::string& text, RowScheme scheme = RowScheme::detailed) {
  return std::get<Result>(read_saved(bytes_of(text), "t", {.row_scheme = scheme})).cases.at(0);
}

std::vector<std::string> layers_of(const Case& result) {
  std::vector<std::string> names;
  for (const LayerStats& layer : aggregate_layers(result)) names.push_back(layer.row->name);
  return names;
}

Outcome six_against_six(const std::string& base, const std::string& head,
                        RowScheme scheme = RowScheme::detailed) {
  std::array<Samples, 2> sides;
  for (int run = 0; run < 6; ++run) {
    sides[0].add(case_read(base, scheme));
    sides[1].add(case_read(head, scheme));
  }
  return judge(sides[0], sides[1], Method::files, {}).outcome;
}

std::string range(const std::string& category, const std::string& name, int start, int length,
                  const std::string& args = "") {
  return fmt::format(
      R"({{"ph": "X", "cat": "{}", "name": "{}", "ts": {}, "dur": {}, "args": {{{}}}}},)", category,
      name, start, length, args);
}

// Ten calls inside `wrapper`, of which the fourth takes `fourth`; the wrapper spends `own` itself.
std::string wrapped(const std::string& wrapper, int fourth, int own = 100) {
  std::string text = "[";
  for (int step = 0, now = 0; step < 3; ++step, now += 10) {
    const int start = now;
    for (int call = 0; call < 10; ++call) {
      const int length = call == 3 ? fourth : 1000;
      text += range("cpu_op", "aten::mm", std::exchange(now, now + length), length);
    }
    now += own;
    text += range("cpu_op", wrapper, start, now - start) +
            range("user_annotation", "ProfilerStep#1", start, now - start);
  }
  return text + "]";
}

TEST(Wrappers, TheLayersInsideAndTheWrappersOwnTimeAreJudged) {
  for (const char* wrapper :
       {"Torch-Compiled Region: 0/0", "forward", "CompiledFunctionBackward", "encode"}) {
    EXPECT_EQ(failing(six_against_six(wrapped(wrapper, 1000), wrapped(wrapper, 1500)).diff.layers)
                  .at(0)
                  ->name,
              "aten::mm_4");
    EXPECT_EQ(
        failing(six_against_six(wrapped(wrapper, 1000), wrapped(wrapper, 1000, 500)).diff.layers)
            .at(0)
            ->op,
        wrapper);
    EXPECT_EQ(layers_of(case_read(wrapped(wrapper, 1000), RowScheme::outermost)).size(), 1);
  }
  EXPECT_THAT(layers_of(case_read(read_file(fixture("traces/onnxruntime_if.json")))),
              ElementsAre("if", "amm", "atanh"));
}

TEST(Wrappers, ABaselineWithTheOldRowsIsStillJudged) {
  const ScratchFolder folder;
  const Store store(folder.path());
  std::array<Samples, 3> sides;
  for (int run = 0; run < 6; ++run) {
    for (const size_t at : {0U, 1U, 2U})
      sides[at].add(
          case_read(wrapped("forward", at == 2 ? 4000 : 1000 + int(at)), RowScheme::outermost));
  }
  store.save(store.lock(), {sides[0]}, {LogAction::update});
  EXPECT_EQ(options_of_older_baseline(store, "t", {}).value_or(TraceOptions()).row_scheme,
            RowScheme::outermost);
  const auto usual = [](const std::string& /*id*/) { return Policy(); };
  const Outcome same = gate_sides(store, {sides[1]}, usual).cases.at(0);
  EXPECT_EQ(same.verdict, Verdict::pass);
  EXPECT_EQ(same.not_checked.at(0).kind, Reason::Kind::older_rows);
  EXPECT_EQ(gate_sides(store, {sides[2]}, usual).verdict(), Verdict::regression);
}

TEST(Modules, NameTheLayersInsideThem) {
  const std::string text =
      "[" + range("python_function", "nn.Module: Block_0", 0, 100) +
      range("python_function", "nn.Module: Conv2d_0", 1, 30) +
      range("cpu_op", "aten::conv2d", 2, 20) + range("cpu_op", "aten::add", 40, 5) +
      range("cpu_op", "aten::relu", 50, 5) +
      range("cpu_op", "aten::linear", 200, 5,
            R"("Module Hierarchy": "TOP(Net)::forward.head(Head)::forward.fc(Linear)::forward")") +
      "]";
  EXPECT_THAT(layers_of(case_read(text)),
              ElementsAre("Conv2d_0", "Block_0/aten::add", "Block_0/aten::relu", "head.fc"));
}

// Requests of so many rows. Those of 32 take `factor` times as long as they should.
std::string requests(const std::vector<int>& sizes, int factor = 1) {
  std::string text = "[";
  int now = 0;
  for (const int size : sizes) {
    const int length = 100 * size * (size == 32 ? factor : 1);
    text += range("Node", "mm_kernel_time", now, length,
                  fmt::format(R"("op_name": "MatMul", "input_type_shape": [{{"float": [{}, 4]}}])",
                              size)) +
            range("Session", "model_run", now, length + 1);
    now += length + 10;
  }
  return text + "]";
}

TEST(Shapes, LikeIsComparedWithLike) {
  const std::string base = requests({32, 1, 1, 1, 1, 8});
  EXPECT_EQ(
      failing(six_against_six(base, requests({32, 1, 1, 1, 1, 8}, 2)).diff.layers).at(0)->name,
      "mm [32x4]");
  EXPECT_EQ(six_against_six(base, requests({1, 8, 32, 32, 32, 32})).verdict, Verdict::pass);
  EXPECT_EQ(six_against_six(base, requests({1, 8, 1, 1})).verdict, Verdict::inconclusive);
  EXPECT_EQ(six_against_six(base, requests({32, 1, 8, 64})).reason.kind,
            Reason::Kind::shapes_on_one_side);
}

TEST(CutShort, AHeadThatEndsEarlyDoesNotPass) {
  const std::string whole = requests({1, 1, 1, 1});
  for (const size_t lost : {1U, 30U})
    EXPECT_EQ(six_against_six(whole, whole.substr(0, whole.size() - lost)).reason.kind,
              Reason::Kind::cut_short);
}

std::string verbose_log(bool creates_again) {
  std::string text = "{\"level\": \"info\"}\n";
  for (int iteration = 0; iteration < 4; ++iteration) {
    for (const char* problem : {"1", "2", "3", "4"}) {
      for (const std::string verb : {"create:cache_miss", "exec"}) {
        if (verb == "exec" || iteration == 0 || creates_again)
          text += fmt::format(
              "\x1b[32monednn_verbose,{},cpu,eltwise,jit,forward_inference,src_f32,,,{},1.5\x1b["
              "0m\n",
              verb, problem);
      }
    }
  }
  return text;
}

TEST(VerboseLogs, CreationIsSetUpOnceAndALayerWhenItRecurs) {
  const Case once = case_read(verbose_log(false));
  EXPECT_EQ(layers_of(once).size(), 4);
  EXPECT_EQ(once.info.metrics.at(kSetupMetric), 6'000'000);
  EXPECT_EQ(failing(six_against_six(verbose_log(false), verbose_log(true)).diff.layers).at(0)->op,
            "create_eltwise");
}

TEST(Benchmarks, EachIsJudgedAloneWhateverItsSize) {
  const auto gbench = [](const std::map<std::string, double>& times) {
    std::string text = R"({"benchmarks": [)";
    for (const auto& [name, time] : times)
      text += fmt::format(R"({{"name": "{}", "real_time": {}}},)", name, time);
    return text + "]}";
  };
  const std::string base = gbench({{"BM/8", 5}, {"BM/9", 5e7}});
  EXPECT_EQ(six_against_six(base, gbench({{"BM/8", 6}, {"BM/9", 5e7}})).verdict,
            Verdict::regression);
  EXPECT_EQ(six_against_six(base, gbench({{"BM/7", 5}, {"BM/9", 5e7}})).reason.kind,
            Reason::Kind::benchmark_gone);
  const Outcome added = six_against_six(base, gbench({{"BM/8", 5}, {"BM/9", 5e7}, {"BM/99", 5e8}}));
  EXPECT_EQ(added.verdict, Verdict::pass);
  EXPECT_EQ(added.not_checked.at(0).name, "BM/99");
}

TEST(Summaries, OtherToolsResultsAreReadWithTheirOwnUnits) {
  for (const auto& [file, source, first, layers] :
       {std::tuple("llama_bench.json", "llama-bench", "tg16", 1),
        std::tuple("pytest_benchmark.json", "pytest-benchmark", "t.py::test_infer", 1),
        std::tuple("openvino_counters.csv", "openvino", "conv", 2),
        std::tuple("trtexec.json", "trtexec", "conv", 2)}) {
    const Case result = case_read(read_file(fixture("summaries") / file));
    EXPECT_EQ(result.info.source, source);
    EXPECT_EQ(layers_of(result).size(), layers);
    EXPECT_EQ(layers_of(result).at(0), first);
    EXPECT_EQ(aggregate_layers(result).at(0).median, 2e6);
  }
}

TEST(SparseTraces, ASideKeepsOnlyTheCallsThatWereMade) {
  std::string text = "[";
  for (int at = 0; at < 300; ++at)
    text += range("Node", fmt::format("n{}_kernel_time", at), 10 * at, 5) +
            range("Session", "model_run", 10 * at, 6);
  Samples side;
  side.add(case_read(text + "]"));
  for (const Series& row : side.whole) EXPECT_LE(row.at(0).values.size(), 1);
}

}  // namespace

}  // namespace bench::test
