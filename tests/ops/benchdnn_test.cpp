#include <gmock/gmock.h>

#include <fstream>

#include "harness/engine/plan.hpp"
#include "harness/runtimes/engine/preparation.hpp"
#include "networks/builder.hpp"
#include "ops/benchdnn/batch_file.hpp"
#include "ops/benchdnn/descriptor.hpp"
#include "tests/support/samples.hpp"

namespace bench::test {
namespace {

std::string layer_text(const std::string& descriptor, int64_t batch = 0) {
  const SingleLayer layer = parse_problem(descriptor, batch);
  std::string text = operator_name(layer.op);
  Types types;
  for (const Shape& shape : layer.inputs)
    text += " " + shape_text(types.emplace_back(TensorType{shape}).shape);
  return text + " " + shape_text(infer_outputs(layer.op, types)[0].shape);
}

TEST(Benchdnn, DescriptorsHaveBenchdnnsDefaults) {
  EXPECT_EQ(layer_text("ic3ih224oc64oh112kh7sh2ph3n\"net:conv0\""),
            "Convolution 2x3x224x224 64x3x7x7 2x64x112x112");
  EXPECT_EQ(layer_text("deconv:mb8ic6ih5oc4kh3sh2ph1", 1), "Deconvolution 1x6x5x5 4x6x3x3 1x4x9x9");
  EXPECT_EQ(layer_text("deconv:ic6iw5oc4ow10kw3sw2pw1"), "Deconvolution 2x6x5 4x6x3 2x4x10");
  EXPECT_EQ(layer_text("mb16ic64_iw32ow16kw3sw2_n\"pool\""), "Pooling 16x64x32 16x64x16");
  EXPECT_EQ(layer_text("mb1ic8ih7oc10"), "FullyConnected 1x392 10x392 1x10");
  EXPECT_EQ(layer_text("4x5x6:1x6x7:4x5x7_n\"a:b\""), "batch_dot 4x5x6 1x6x7 4x5x7");
  EXPECT_EQ(std::get<Pooling>(parse_problem("avg_p:ic1ih4kh2").op).function,
            Pooling::Function::padded_average);
  EXPECT_THAT(error_of([] { parse_problem("ic3ih8oc4kh3oh2ph1"); }),
              testing::HasSubstr("oh does not fit"));
  EXPECT_THAT(error_of([] { parse_problem("mb1ic3"); }),
              testing::HasSubstr("needs a positive ic, oc"));
  EXPECT_THAT(error_of([] { parse_problem("matmull:2x2:2x2"); }), testing::HasSubstr("'matmul'"));
}

TEST(Benchdnn, ABatchFileSaysWhatItLeavesOut) {
  const ScratchFolder folder;
  std::ofstream(folder.path() / "shapes")
      << "# shapes\r\nic4ih8oc4kh3n\"a\" ic4ih8oc4kh3n\"again\" # twice\r\n";
  std::ofstream(folder.path() / "all")
      << "--conv --dir=FWD_B,BWD_D --cfg=u8s8u8,\\\n f16 --stag=axb --mb=1, \\\n 8 --batch=shapes\n"
         "--reset --pool --alg=AVG_NP ic4ih8kh2 --bnorm ic4ih8\n";
  const BatchFile file = read_batch_file(folder.path() / "all");
  EXPECT_EQ(file.problems, (std::vector<BatchProblem>{{"conv:ic4ih8oc4kh3", 1, "int8"},
                                                      {"conv:ic4ih8oc4kh3", 8, "int8"},
                                                      {"avg_np:ic4ih8kh2"}}));
  EXPECT_EQ(file.left_out,
            (std::map<std::string, size_t>{
                {"the driver --bnorm", 1}, {"the types f16", 2}, {"--dir=BWD_D", 2}}));
  EXPECT_THAT(file.ignored, testing::ElementsAre("--stag"));
  std::ofstream(folder.path() / "loop") << "--batch=loop";
  EXPECT_THAT(error_of([&] { read_batch_file(folder.path() / "loop"); }),
              testing::HasSubstr("includes itself"));
}

TEST(Benchdnn, IncludesAndDriversAreFoundAsBenchdnnFindsThem) {
  const ScratchFolder inputs;
  for (const char* folder : {"matmul/sets", "deconv", "rnn"}) make_folders(inputs.path() / folder);
  write_file(
      inputs.path() / "matmul/all",
      "--dt=f32,u8s8f32 --stag=any,ba --batch=sets/one --reset --deconv --dir=FWD_B --batch=small");
  write_file(inputs.path() / "matmul/sets/one", "--batch=shapes");
  write_file(inputs.path() / "matmul/shapes", "2x3:3x4_n\"a\"");
  write_file(inputs.path() / "deconv/small", "ic1ih2oc1kh1");
  EXPECT_EQ(read_batch_file(inputs.path() / "matmul/all").problems,
            (std::vector<BatchProblem>{{"matmul:2x3:3x4"},
                                       {"matmul:2x3:3x4 --stag=ba"},
                                       {"matmul:2x3:3x4 --dt=u8:s8:f32"},
                                       {"matmul:2x3:3x4 --dt=u8:s8:f32 --stag=ba"},
                                       {"deconv:ic1ih2oc1kh1 --bia-dt=f32"}}));
  write_file(inputs.path() / "rnn/shapes", "l1t1mb2sic4");
  EXPECT_THAT(read_batch_file(inputs.path() / "rnn/shapes").left_out,
              testing::ElementsAre(testing::Key("the driver --rnn")));
}

TEST(Benchdnn, AProblemRunsWithTheTypesLayoutsAndPostOpsThatItStates) {
  const auto row_of = [](const std::string& problem) {
    const Prepared prepared = prepare(spec_of({{"problem", problem}}), built_in_registry());
    return find_named(describe_plan(make_plan(prepared.graph, *prepared.backend)).rows, problem,
                      "layer");
  };
  const auto layouts_of = [&](const std::string& problem) {
    const Row row = row_of(problem);
    std::string text;
    for (const RowTensor& input : row.inputs) text += input.shape + " " + input.layout + ", ";
    return text + row.outputs.at(0).layout;
  };
  EXPECT_EQ(layouts_of("8x16:16x32 --dt=u8:s8:s32 --stag=ba --wtag=ab --dtag=ab --bia-dt=f32"),
            "8x16 ba:u8, 16x32 plain:s8, 1x32 plain, plain:s32");
  EXPECT_EQ(layouts_of("pool:ic16ih8kh2sh2 --dt=s8 --tag=nhwc --attr-post-ops=relu+add:u8:per_oc"),
            "2x16x8x8 acdb:s8, 1x16x1x1 plain:u8, acdb:s8");
  EXPECT_THAT(layouts_of("deconv:ic8ih4oc16kh2 --stag=aBx8b --dtag=aBx8b --attr-post-ops=sum"),
              testing::MatchesRegex("2x8x4x4 aBcd8b, .*, 2x16x5x5 aBcd8b, aBcd8b"));
  for (const char* option : {"--stag=zz", "--attr-post-ops=prelu", "--dt=f64", "--tag=ab"})
    EXPECT_NE(error_of([&] { row_of(std::string("8x16:16x32 ") + option); }), "") << option;
}

TEST(Benchdnn, AReproducerHasTheLayoutsAndPostOpsAndParsesBack) {
  const Convolution op{{{3, 5}, {2, 1}, {1, 4}, {1, 4}, {1, 2}}, 4};
  Builder net;
  const ValueId x =
      net.apply("conv", op, {net.input("x", {3, 8, 11, 13}), net.variable("w", {{12, 2, 3, 5}})});
  const Prepared prepared =
      prepare(net.finish({net.relu("relu", x)}), spec_of({{"fuse", "true"}}), built_in_registry());
  const std::string line =
      find_named(describe_plan(make_plan(prepared.graph, *prepared.backend)).rows, "conv", "layer")
          .reproducer;
  EXPECT_THAT(line,
              testing::MatchesRegex("--conv --mode=P --dir=FWD_I --(cfg|dt)=f32 --stag=a[0-9a-dB]+ "
                                    "--dtag=a[0-9a-dB]+ --attr-post-ops=relu:0:0 "
                                    "g4mb3_ic8oc12_ih11oh6kh3sh2dh0ph1_iw13ow13kw5sw1dw1pw4"));
  EXPECT_EQ(
      std::get<Convolution>(parse_problem(line.substr(line.rfind(' ') + 1)).op).window.pad_after,
      op.window.pad_after);
}

}  // namespace

}  // namespace bench::test
