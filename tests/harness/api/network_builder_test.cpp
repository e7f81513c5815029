#include <gmock/gmock.h>

#include "harness/api/network.hpp"
#include "harness/engine/verify.hpp"
#include "harness/runtimes/engine/preparation.hpp"
#include "tests/support/samples.hpp"

namespace bench::test {
namespace {

class NetworkBuilder : public testing::Test {
 protected:
  void expect_sound(harness::Tensor output, const Shape& shape) {
    EXPECT_EQ(net.shape(output), shape);
    EXPECT_THAT(verify_case(prepare(state.builder.finish({output.id}), {}, built_in_registry())),
                testing::Each(testing::Property(&LayerCheck::passed, true)));
  }

  harness::Network::State state;
  harness::Network net{state};
};

TEST_F(NetworkBuilder, WritesALanguageModel) {
  harness::Tensor x = net.embedding("words", net.indices("ids", {2, 5}, 50), 50, 8);
  x = net.layer_norm("norm", net.add("placed", x, net.parameter("positions", {5, 8})));
  x = net.matmul("context", net.softmax("weights", net.matmul("scores", x, x, true), -1), x);
  x = net.binary("gate", net.activation("gelu", x, "gelu"), net.rms_norm("rms", x), "mul");
  x = net.recurrent("gru", net.transpose("steps", x, {1, 0, 2}), 6, "gru");
  x = net.top_k("best", net.reshape("rows", net.slice("last", x, 0, 4, 1), {-1, 6}), 3);
  expect_sound(net.reduce("arg", x, -1, "argmin"), {2, 1});
}

TEST_F(NetworkBuilder, WritesADecoderOfImages) {
  harness::Tensor x = net.deconvolution("up", net.input("data", {1, 3, 4, 4}), 8, {4, 2, 1});
  x = net.resize("resize", net.group_norm("norm", x, 2), {1, 8, 6, 10}, "cubic");
  const harness::Tensor mean = net.reduce("mean", x, 1, "mean");
  x = net.where("larger", net.binary("above", x, mean, "greater"), x, mean);
  EXPECT_THAT(error_of([&] { net.activation("typo", x, "gleu"); }), testing::HasSubstr("gelu"));
  expect_sound(net.space_to_depth("fold", net.depth_to_space("shuffle", x, 2), 4), {1, 32, 3, 5});
}

}  // namespace

}  // namespace bench::test
