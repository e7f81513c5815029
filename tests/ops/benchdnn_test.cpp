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
            (std::map<std::string, size_t>{{"--bnorm", 1}, {"--cfg=f16", 2}, {"--dir=BWD_D", 2}}));
  EXPECT_THAT(file.ignored, testing::ElementsAre("--stag"));
  std::ofstream(folder.path() / "loop") << "--batch=loop";
  EXPECT_THAT(error_of([&] { read_batch_file(folder.path() / "loop"); }),
              testing::HasSubstr("includes itself"));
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
