#include <gmock/gmock.h>

#include <tuple>

#include "harness/engine/verify.hpp"
#include "harness/runtimes/engine/preparation.hpp"
#include "harness/runtimes/engine/workload.hpp"
#include "tests/support/faults.hpp"
#include "tests/support/samples.hpp"

namespace bench::test {
namespace {

std::vector<std::string> wrong_layers(const Strings& options,
                                      const Registry& registry = built_in_registry()) {
  std::vector<std::string> names;
  for (const LayerCheck& check : verify_with_outputs(spec_of(options), registry)) {
    if (!check.passed()) names.push_back(check.name);
  }
  return names;
}

TEST(Networks, HaveTheirPapersCounts) {
  for (const auto& [name, parameters, gmac] : std::vector<std::tuple<std::string, int64_t, double>>{
           {"resnet", 25'549'486, 4.089},
           {"resnet18", 11'689'512, 1.814},
           {"resnet50", 25'557'032, 4.089},
           {"vgg16", 138'357'544, 15.470},
           {"alexnet", 61'100'840, 0.714},
           {"mobilenet_v2", 3'504'872, 0.301},
           {"squeezenet1_1", 1'235'496, 0.349},
           {"bert_base", 85'054'464, 11.174},
           {"vit_small", 22'050'664, 4.599},
           {"unet", 7'763'041, 12.071},
           {"lstm", 19'775'200, 1.697},
           {"llama_prefill", 134'515'008, 14.184},
           {"llama_decode", 134'515'008, 0.139}}) {
    const Graph graph = build_graph(spec_of({{"net", name}}), built_in_registry());
    EXPECT_EQ(graph.parameter_count(), parameters) << name;
    EXPECT_NEAR(static_cast<double>(graph.multiply_adds()) / 1e9, gmac, 0.001) << name;
  }
}

TEST(Networks, ResnetHasMxnetsOperators) {
  std::map<std::string, int> counts;
  for (const Node& node : make_resnet50_v2({}).nodes) ++counts[operator_name(node.op)];
  EXPECT_EQ(counts, (std::map<std::string, int>{{"Convolution", 53},
                                                {"BatchNorm", 51},
                                                {"Activation", 50},
                                                {"elemwise_add", 16},
                                                {"Pooling", 2},
                                                {"FullyConnected", 1},
                                                {"Flatten", 1},
                                                {"SoftmaxOutput", 1},
                                                {"_copy", 1}}));
}

TEST(Fusion, AFusedLayerNamesItsMembers) {
  const Graph graph =
      build_graph(spec_of({{"net", "resnet18"}, {"fuse", "true"}}), built_in_registry());
  EXPECT_THAT(graph.nodes[3].members, testing::ElementsAre("layer1.0.conv2", "layer1.0.bn2",
                                                           "layer1.0.add", "layer1.0.relu"));
  EXPECT_EQ(graph.nodes.size(), 24);
  EXPECT_EQ(graph.parameter_count(), 11'689'512);
}

TEST(Verify, CatchesAWrongKernelAndBlamesNoOther) {
  EXPECT_THAT(wrong_layers({{"net", "stack"}}, faulty_registry("")), testing::IsEmpty());
  EXPECT_THAT(wrong_layers({{"net", "stack"}}, faulty_registry("wrong:conv2")),
              testing::ElementsAre("conv2"));
}

// The reference kernels' time grows with the image, and what could go wrong does not.
Registry with_small_images() {
  Registry registry = built_in_registry();
  for (NetworkEntry& network : registry.networks) {
    network.build = [build = network.build](NetworkOptions options) {
      options.image = 64;
      return build(options);
    };
  }
  return registry;
}

// Kernels choose their blocking by the size, so one network keeps its own.
TEST(SlowSizes, ResnetMatchesTheReferenceAtFullSize) {
  for (const char* fuse : {"false", "true"}) {
    EXPECT_THAT(wrong_layers({{"net", "resnet50"}, {"fuse", fuse}, {"threads", "all"}}),
                testing::IsEmpty());
  }
}

class SlowNetworks : public testing::TestWithParam<const char*> {};

TEST_P(SlowNetworks, MatchTheReferenceInEveryMode) {
  const std::string net = GetParam();
  // The widest networks add little after their first modes, and take most of the time.
  const bool is_huge = net == "resnet" || net == "vgg16" || net == "unet" || net == "bert_base" ||
                       net == "vit_small" || net.starts_with("llama");
  for (Strings options : std::vector<Strings>{{},
                                              {{"backend", "eigen"}, {"fuse", "true"}},
                                              {{"fuse", "true"}, {"dtype", "int8"}},
                                              {{"fuse", "true"}, {"dtype", "bf16"}},
                                              {{"backend", "eigen"}},
                                              {{"fuse", "true"}},
                                              {{"dtype", "int8"}},
                                              {{"dtype", "bf16"}}}) {
    if (is_huge && options == Strings{{"backend", "eigen"}}) break;
    options.insert({{"net", net}, {"threads", "all"}});
    if (net == "bert_base" || net == "lstm" || net.starts_with("llama")) options["sequence"] = "8";
    try {
      EXPECT_THAT(wrong_layers(options, with_small_images()), testing::IsEmpty())
          << spec_of(options).id();
    } catch (const Unsupported& error) {
      EXPECT_TRUE(options.contains("dtype")) << error.what();
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Slow, SlowNetworks,
                         testing::Values("resnet", "lenet", "resnet18", "resnet50", "vgg16",
                                         "alexnet", "mobilenet_v2", "squeezenet1_1", "bert_base",
                                         "vit_small", "unet", "lstm", "llama_prefill",
                                         "llama_decode", "sparse_linear", "sparse_fallback"),
                         [](const auto& each) { return each.param; });

TEST(SlowNumbers, SeededNetworksStayFiniteAndClearOfDenormals) {
  for (const char* net : {"resnet", "resnet50", "mobilenet_v2", "squeezenet1_1", "alexnet",
                          "vit_small", "unet", "lstm", "llama_prefill", "llama_decode"}) {
    EXPECT_THAT(Workload(spec_of({{"net", net}}), built_in_registry()).describe().warnings,
                testing::IsEmpty())
        << net;
  }
}

TEST(SlowTraining, BackwardStepsMatchTheReference) {
  for (const char* net :
       {"lenet", "resnet18", "mobilenet_v2", "squeezenet1_1", "sparse_linear", "sparse_fallback"}) {
    EXPECT_THAT(wrong_layers({{"net", net}, {"train", "true"}}, with_small_images()),
                testing::IsEmpty())
        << net;
  }
}

}  // namespace
}  // namespace bench::test
