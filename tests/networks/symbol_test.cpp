#include <gmock/gmock.h>

#include "harness/engine/verify.hpp"
#include "harness/runtimes/engine/preparation.hpp"
#include "harness/runtimes/engine/workload.hpp"
#include "networks/import/mxnet/symbol_graph.hpp"
#include "tests/support/samples.hpp"

namespace bench::test {
namespace {

std::string symbol_error(const std::string& nodes) {
  return error_of([&] {
    symbol_to_graph(
        parse_symbol(
            R"({"heads": [[1, 0]], "nodes": [{"op": "null", "name": "data", "inputs": []}, )" +
                nodes + "]}",
            "s.json"),
        {});
  });
}

TEST(Symbol, NewSpellingsWithDefaultsLeftOut) {
  const Graph graph =
      import_model(fixture("blocks-symbol.json"), {.batch = 2, .shapes = {{"", {1, 3, 16, 16}}}});
  EXPECT_EQ(graph.shape_of(graph.outputs[0]), (Shape{2, 10}));
  EXPECT_EQ(graph.parameter_count(), (8 * 27) + 16 + (8 * 9) + 8 + (10 * 16) + 10);
  EXPECT_THAT(verify_case(prepare(graph, {}, built_in_registry())),
              testing::Each(testing::Property(&LayerCheck::passed, true)));
}

TEST(Symbol, PoolingRoundsUpOnlyWhereTheOldestFilesNeedIt) {
  const auto graph_of = [](int head) {
    const std::string nodes = R"json([{"op": "null", "name": "data", "inputs": []},
      {"op": "Pooling", "param": {"kernel": "(3,3)", "stride": "(2,2)"}, "inputs": [[0, 0]]},
      {"op": "Pooling", "param": {"kernel": "(2,2)", "stride": "(2,2)"}, "inputs": [[0, 0]]})json";
    const char* join = head == 3 ? R"(, {"op": "Concat", "inputs": [[1, 0], [2, 0]]})" : "";
    return symbol_to_graph(
        parse_symbol(fmt::format(R"({{"heads": [[{}, 0]], "nodes": {}{}]}})", head, nodes, join),
                     "s"),
        {});
  };
  const Graph alone = graph_of(1);
  const Graph joined = graph_of(3);
  EXPECT_EQ(alone.shape_of(alone.outputs[0]), (Shape{1, 3, 111, 111}));
  EXPECT_EQ(joined.shape_of(joined.outputs[0]), (Shape{1, 6, 112, 112}));
  EXPECT_THAT(joined.warnings, testing::ElementsAre(testing::HasSubstr("1x3x224x224 is assumed"),
                                                    testing::HasSubstr("rounds its size up")));
}

TEST(Symbol, OperatorsGiveMxnetsShapes) {
  const auto result = [](const char* op, const char* settings, const Shape& data, int output = 0) {
    const Symbol symbol = parse_symbol(
        fmt::format(
            R"({{"heads": [[1, {}]], "nodes": [{{"op": "null", "name": "data", "inputs": []}},
        {{"op": "{}", "attrs": {{{}}}, "inputs": [[0, 0]]}}]}})",
            output, op, settings),
        "s");
    const Graph graph = symbol_to_graph(symbol, {.shapes = {{"", data}}});
    EXPECT_THAT(graph.warnings, testing::IsEmpty());
    return shape_text(graph.shape_of(graph.outputs[0]));
  };
  EXPECT_EQ(result("Reshape", R"("shape": "[2, -2, 1]")", {2, 3, 4}), "2x3x4x1");
  EXPECT_EQ(result("Reshape", R"("shape": "[0, -3]")", {2, 3, 4}), "2x12");
  EXPECT_EQ(result("Reshape", R"("shape": "[2, -4, -1, 3, -2]")", {2, 3, 4}), "2x1x3x4");
  EXPECT_EQ(result("Reshape", R"("shape": "[-1, 0]")", {10, 5, 4}), "40x5");
  EXPECT_EQ(result("Reshape", R"("shape": "[-1, 0]", "reverse": "1")", {10, 5, 4}), "50x4");
  EXPECT_EQ(
      result("Pad", R"("mode": "edge", "pad_width": "[0, 0, 0, 0, 1, 2, 3, 4]")", {1, 1, 5, 5}),
      "1x1x8x12");
  EXPECT_EQ(result("slice_axis", R"("axis": "-1", "begin": "-3", "end": "None")", {2, 5}), "2x3");
  EXPECT_EQ(result("SliceChannel", R"("num_outputs": "3", "squeeze_axis": "1")", {2, 3, 4}, 2),
            "2x4");
  EXPECT_EQ(result("UpSampling", R"("scale": "3", "sample_type": "nearest")", {1, 2, 4, 5}),
            "1x2x12x15");
  EXPECT_EQ(result("UpSampling", R"("scale": "3", "sample_type": "bilinear")", {1, 2, 4, 5}),
            "1x2x12x15");
  EXPECT_EQ(
      result(
          "Deconvolution",
          R"("kernel": "[3, 3]", "stride": "[2, 2]", "pad": "[1, 1]", "adj": "[1, 0]", "num_filter": "7")",
          {1, 2, 4, 4}),
      "1x7x8x7");
  EXPECT_EQ(
      result(
          "Deconvolution",
          R"("kernel": "[3, 3]", "stride": "[2, 2]", "target_shape": "[8, 6]", "num_filter": "7")",
          {1, 2, 4, 4}),
      "1x7x8x6");
}

TEST(Symbol, BadFilesNameTheCause) {
  using testing::HasSubstr;
  EXPECT_THAT(
      symbol_error(
          R"({"op": "RNN", "inputs": [[0, 0]]}, {"op": "RNN", "inputs": []}, {"op": "Crop", "inputs": []})"),
      HasSubstr("Crop (1), RNN (2)"));
  EXPECT_THAT(symbol_error(R"({"op": "relu", "name": "a", "inputs": [[1, 0]]})"),
              HasSubstr("a cycle or a dangling input"));
  EXPECT_THAT(
      symbol_error(
          R"({"op": "Pooling", "name": "p", "attrs": {"kernel": "[300, 300]"}, "inputs": [[0, 0]]})"),
      HasSubstr(
          "layer 'p' (Pooling): a window of 300x300 does not fit an input of shape 1x3x224x224"));
}

TEST(SlowSymbol, RealFilesRunWithoutDenormals) {
  if (!has_shared()) GTEST_SKIP() << "no shared samples";
  for (const char* name : {"resnet-50", "squeezenet_v1.1"}) {
    const CaseSpec spec = spec_of(
        {{"model", shared(fmt::format("samples/symbol/{}-symbol.json", name))}, {"fuse", "true"}});
    EXPECT_THAT(verify_with_outputs(spec, built_in_registry()),
                testing::Each(testing::Property(&LayerCheck::passed, true)));
    EXPECT_THAT(Workload(spec, built_in_registry()).describe().warnings,
                testing::ElementsAre(testing::HasSubstr("is assumed")));
  }
}

}  // namespace
}  // namespace bench::test
