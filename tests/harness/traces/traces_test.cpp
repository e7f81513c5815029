#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <numeric>
#include <random>
#include <tuple>

#include "base/parsing.hpp"
#include "baselines/model/aggregate.hpp"
#include "harness/sampling/measure.hpp"
#include "harness/traces/event.hpp"
#include "harness/traces/reader.hpp"
#include "reports/chrome_trace.hpp"
#include "reports/result_formats.hpp"
#include "tests/support/samples.hpp"

namespace bench::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

Result result_in(const std::string& text, const TraceOptions& options = {}) {
  return std::get<Result>(read_saved(bytes_of(text), "t", options));
}
Case case_in(const std::string& text, const TraceOptions& options = {}) {
  return result_in(text, options).cases.at(0);
}

// "name:calls:microseconds" of each operator, by name.
std::string totals_of(const Case& result) {
  std::map<std::string, CallStats> sorted;
  for (const OpStats& op : aggregate_ops(result)) sorted[op.name] = op.time;
  std::string text;
  for (const auto& [name, time] : sorted)
    text += fmt::format("{}{}:{}:{}", text.empty() ? "" : " ", name, time.calls, time.total / 1e3);
  return text;
}

std::vector<std::string> layer_names(const Case& result) {
  std::vector<std::string> names;
  for (const LayerStats& layer : aggregate_layers(result)) names.push_back(layer.row->name);
  return names;
}

// Each call takes 10 us and is written twice, as MXNet does.
std::string mxnet_trace(const std::string& calls, int repeats = 1, const std::string& before = "") {
  std::string all = before;
  for (int i = 0; i < repeats; ++i) all += (all.empty() ? "" : " ") + calls;
  std::string text = R"({"traceEvents": [)";
  int time = 0;
  for (const std::string& name : split(all, ' ')) {
    for (const char phase : std::string_view("BEbe")) {
      text += fmt::format(
          R"({{"name": "{}", "cat": "operator", "ph": "{}", "ts": {}, "pid": {}, "tid": 17343844709549807314}},)",
          name, phase, time + (phase == 'E' || phase == 'e' ? 10 : 0), phase > 'Z' ? 1 : 0);
    }
    time += 12;
  }
  return text;
}

TEST(Mxnet, FindsThePeriodAndPairsBackwardCallsInReverse) {
  const Case result =
      case_in(mxnet_trace("Convolution Pooling Convolution DeleteVariable _backward_Convolution "
                          "_backward_Convolution sgd_update",
                          3));
  EXPECT_EQ(result.iterations().size(), 3);
  EXPECT_THAT(layer_names(result),
              ElementsAre("Convolution_1", "Pooling_1", "Convolution_2", "_backward_Convolution_2",
                          "_backward_Convolution_1", "sgd_update_1"));
  EXPECT_THAT(totals_of(result), HasSubstr("Convolution:6:60 DeleteVariable:3:30"));
  EXPECT_THAT(result.info.warnings, testing::IsEmpty());
}

TEST(Mxnet, SaysWhenThePeriodIsAmbiguousAndTakesItFromTheUser) {
  EXPECT_THAT(case_in(mxnet_trace("A B", 6)).info.warnings,
              Contains(HasSubstr("period is ambiguous")));
  EXPECT_THAT(layer_names(case_in(mxnet_trace("A B", 6), {.iterations = 3})),
              ElementsAre("A_1", "B_1", "A_2", "B_2"));
  const Case with_setup = case_in(mxnet_trace("A B A C D", 4, "_zeros D"));
  EXPECT_EQ(with_setup.iterations().size(), 4);
  EXPECT_THAT(layer_names(with_setup), ElementsAre("A_1", "B_1", "A_2", "C_1", "D_1"));
  EXPECT_THAT(case_in(mxnet_trace("[A,B] C")).info.warnings,
              Contains(HasSubstr("MXNET_EXEC_BULK_EXEC_INFERENCE=0")));
}

TEST(Mxnet, ASymbolNamesTheLayersAndTheNamesSurviveATrace) {
  const Result result = result_in(
      mxnet_trace("Convolution BatchNorm Convolution _backward_Convolution _backward_Convolution",
                  2),
      {.symbol = fixture("blocks-symbol.json")});
  EXPECT_THAT(layer_names(case_in(write_chrome_trace(result))),
              ElementsAre("stem", "bn", "depthwise", "depthwise_backward", "stem_backward"));
}

TEST(Mxnet, CallsInAnotherOrderThanTheSymbolsKeepTheirNumbers) {
  const Case result = case_in(mxnet_trace("Convolution Convolution BatchNorm", 2),
                              {.symbol = fixture("blocks-symbol.json")});
  EXPECT_THAT(layer_names(result), ElementsAre("Convolution_1", "Convolution_2", "bn"));
  EXPECT_THAT(result.info.warnings, Contains(HasSubstr("another order than the symbol's")));
}

TEST(Mxnet, ACallWithoutItsCategoryStillCounts) {
  std::string text = mxnet_trace("A", 3);
  text.replace(text.find(R"("cat")"), 5, R"("dog")");
  EXPECT_EQ(totals_of(case_in(text)), "A:3:30");
}

TEST(Times, AreExactInEverySpelling) {
  for (const auto& [text, nanoseconds] :
       std::vector<std::pair<std::string, std::optional<int64_t>>>{
           {"1790857026000001.001", 1'790'857'026'000'001'001},
           {"7", 7000},
           {"7.", 7000},
           {".5", 500},
           {"1.25", 1250},
           {"1.0006", 1001},
           {"-2", -2000},
           {"2e1", 20'000},
           {"", {}},
           {".", {}},
           {"1.2.3", {}},
           {"9999999999999999", {}},
           {"18446744073709551617", {}}}) {
    EXPECT_EQ(parse_microseconds(text), nanoseconds) << text;
  }
}

TEST(Dialects, EachIsRecognisedAndNothingIsCountedTwice) {
  for (const auto& [file, source, totals, layer] : std::vector<std::array<std::string, 4>>{
           {"pytorch.json", "pytorch", "aten::conv2d:2:20.002 aten::convolution:2:60",
            "aten::conv2d_1"},
           {"onnxruntime.json", "onnxruntime", "Conv:2:70", "/conv1/Conv"},
           {"tensorflow2.json", "tensorflow", "MatMul:1:30", "dense/MatMul"},
           {"horovod.json", "horovod", "ALLREDUCE:1:20 NCCL_ALLREDUCE:1:30", "grad/w:ALLREDUCE"},
           {"onednn.log", "onednn", "convolution:2:3000 create_convolution:1:9000 reorder:1:500",
            "convolution_1"},
           {"gbench.json", "gbench", "BM_add:2:0.0005 BM_sort:2:4000", "BM_add"}}) {
    const Case result = load_result(fixture("traces/" + file), {}).cases.at(0);
    EXPECT_EQ(result.info.source, source);
    EXPECT_EQ(totals_of(result), totals);
    EXPECT_THAT(layer_names(result), Contains(layer));
  }
  EXPECT_EQ(totals_of(load_result(fixture("traces/pytorch.json"), {}).cases.at(1)), "sgemm:1:500");
}

TEST(Dialects, AColdStartIsPointedOutAndCanBeSkipped) {
  EXPECT_THAT(load_result(fixture("traces/onnxruntime.json"), {}).cases[0].info.warnings,
              Contains(HasSubstr("cold")));
  EXPECT_EQ(totals_of(load_result(fixture("traces/onnxruntime.json"), {.skip = 1}).cases[0]),
            "Conv:1:20");
}

TEST(RealFiles, PytorchTotalsEqualItsOwnTable) {
  if (!has_shared()) GTEST_SKIP() << "no shared samples";
  const std::vector<OpStats> ops =
      aggregate_ops(load_result(shared("samples/pytorch/resnet18.json.gz"), {}).cases[0]);
  const std::string table = read_file(shared("expected/pytorch_resnet18.key_averages.tsv"));
  EXPECT_EQ(ops.size(), 34);
  for (const OpStats& op : ops)
    EXPECT_THAT(table, HasSubstr(fmt::format("\n{}\t{}\t{:.3f}\t", op.name, op.time.calls,
                                             op.time.total / 1e3)));
}

TEST(RealFiles, TotalsAreThoseThatTheirToolsGive) {
  if (!has_shared()) GTEST_SKIP() << "no shared samples";
  for (const auto& [file, ms, iterations] : std::vector<std::tuple<std::string, double, size_t>>{
           {"mxnet/cpu_mnist_cnn.json", 35.856, 1},
           {"mxnet/gpu_mnist_cnn.json", 78.737, 1},
           {"chrome/perfetto_string_ts.json", 0.151, 1},
           {"chrome/speedscope_out-of-order.json", 0.010, 1},
           {"onnxruntime/squeezenet.json", 22.060, 5},
           {"tensorflow/cpu_merged_5_runs.json", 116.428, 5},
           {"onednn/resnet50_v2.6.log", 165.367, 3}}) {
    const Result result = load_result(shared("samples/" + file), {});
    double total = 0;
    for (const Case& each : result.cases) total += total_time(aggregate_ops(each));
    EXPECT_NEAR(to_ms(total), ms, 0.0005) << file;
    EXPECT_EQ(result.cases[0].iterations().size(), iterations) << file;
  }
}

TEST(OwnFiles, ARunReadsBackWholeFromItsTraceAndItsResult) {
  const Result run = measure_case(spec_of({{"net", "lenet"}, {"swap-weights", "true"}}),
                                  built_in_registry(), {4, 1});
  for (const std::string& text : {write_chrome_trace(run), write_saved_result(run, {})}) {
    EXPECT_EQ(write_result_json(result_in(text), {}), write_result_json(run, {}));
    EXPECT_EQ(write_dumps_json(result_in(text), {}), write_dumps_json(run, {}));
    EXPECT_EQ(write_chrome_trace(result_in(text)), write_chrome_trace(run));
  }
  EXPECT_EQ(case_in(read_file(fixture("version1/trace.json"))).iterations().size(), 2);
}

TEST(Leniency, FilesAsTheyReallyCome) {
  const std::string event =
      R"({"name": "a", "ph": "X", "ts": "1.5", "dur": 2e0, "args": {"f": "C:\Users\new\", "n": NaN}})";
  for (const std::string& text :
       {"[" + event, "[" + event + ",]", ",\r\n" + event + R"(], "displayTimeUnit": "ms"})",
        "\xef\xbb\xbf{\"traceEvents\": [" + event + ",{}]}"}) {
    EXPECT_EQ(totals_of(case_in(text)), "a:1:2") << text;
  }
  const Case cut = case_in("[" + event + R"(, {"name": "b", "ph": "X", "ts": 9, "dur": 12)");
  EXPECT_EQ(totals_of(cut), "a:1:2");
  EXPECT_THAT(cut.info.warnings, Contains(HasSubstr("stops inside an event")));
}

TEST(Leniency, BadFilesAreRefusedWithTheCause) {
  const std::string event = R"({"name": "a", "ph": "X", "ts": 1, "dur": 2})";
  for (const auto& [text, words] : std::vector<std::pair<std::string, std::string>>{
           {"[" + event + ", oops, " + event + "]", "corrupt at byte 46"},
           {"[" + event + ", " + event.substr(1) + "]", "corrupt at byte 46"},
           {R"([{"name": ")" + std::string(300'000, 'a') + "\"" + std::string(200'000, ' ') +
                "oops",
            "corrupt at byte 500012"},
           {R"([{"ph": "M", "name": "process_name"}])",
            "no operator calls. Its events: 1 metadata"},
           {R"({"nodes": [], "heads": []})", "keys: nodes, heads"},
           {R"([{"args": {"a": )" + std::string(300, '['), "deeper than 200"},
           {R"([{"name": ")" + std::string(17 << 20, 'a'), "more than 16 MiB"},
           {std::string("\x1f\x8b\x08\0\0\0\0\0\0\3\x8b", 11), "packed file that is cut short"},
           {"", "is empty"}}) {
    EXPECT_THAT(error_of([&, &content = text] { result_in(content); }), HasSubstr(words));
  }
}

TEST(Leniency, TheOrderOfEventsAndTheSizeOfReadsChangeNothing) {
  EXPECT_TRUE(rc::check([](unsigned seed) {
    std::mt19937 random(seed);
    std::vector<std::string> events;
    for (unsigned call = 0, time = 0; call < 20; ++call) {
      const auto length = static_cast<unsigned>(3 + (random() % 9));
      const std::string name = fmt::format("op\\u00e9{}", random() % 3);
      for (const auto& [phase, who, at] :
           {std::tuple('B', name, time), std::tuple('B', "in " + name, time + 1),
            std::tuple('E', "in " + name, time + 2), std::tuple('E', name, time + length)}) {
        events.push_back(fmt::format(R"(,{{"name": "{}", "ph": "{}", "ts": {}}})", who, phase, at));
      }
      time += length + static_cast<unsigned>(random() % 2);
    }
    const auto joined = [&] {
      return std::accumulate(events.begin(), events.end(),
                             std::string(70'000, ' ').insert(0, "[{}"));
    };
    const std::string expected = totals_of(case_in(joined()));
    std::ranges::shuffle(events, random);
    const std::string text = joined();
    const ByteSource trickle = [&, source = bytes_of(text)](char* buffer, size_t size) {
      return source(buffer, std::min<size_t>(size, 1 + (random() % 40)));
    };
    RC_ASSERT(totals_of(std::get<Result>(read_saved(trickle, "t", {})).cases[0]) == expected);
  }));
}

}  // namespace
}  // namespace bench::test
