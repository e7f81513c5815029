#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "harness/engine/executor.hpp"
#include "harness/runtimes/engine/preparation.hpp"
#include "networks/builder.hpp"
#include "tests/support/samples.hpp"

namespace bench::test {
namespace {

class Trainer {
 public:
  explicit Trainer(const Graph& forward)
      : prepared_(prepare(forward, spec_of({{"train", "true"}}), built_in_registry())),
        executor_(make_plan(prepared_.graph, *prepared_.backend)) {}

  // Returns the loss before the update, and keeps the gradients.
  double step() {
    const Plan& plan = executor_.plan();
    for (size_t at = 0; at < executor_.step_count(); ++at) {
      const Step& next = plan.steps[at];
      if (next.outputs.empty() && next.node)
        gradients[plan.slots[next.inputs[0]].value] =
            executor_.plain_copy(next.inputs[1], *prepared_.backend);
      executor_.run_step(at);
    }
    const std::vector<float> chances =
        executor_.plain_copy(plan.output_slots[0], *prepared_.backend);
    const auto label = std::ranges::find_if(
        prepared_.graph.values, [](const Value& value) { return value.name.ends_with("_label"); });
    const std::vector<float> labels = label->elements();
    double loss = 0;
    for (size_t sample = 0; sample < labels.size(); ++sample) {
      loss -= std::log(
          chances[(sample * chances.size() / labels.size()) + static_cast<size_t>(labels[sample])]);
    }
    return loss / static_cast<double>(labels.size());
  }

  std::map<ValueId, std::vector<float>> gradients;

 private:
  Prepared prepared_;
  Executor executor_;
};

Graph every_trainable_operator() {
  Builder net;
  ValueId x =
      net.batch_norm("bn", net.convolution("conv", net.input("data", {3, 2, 6, 6}), {8, 3, 1, 1}));
  x = net.max_pool("pool", net.relu("relu", x), {3, 2, 1});
  const ValueId branch = net.convolution(
      "grouped", x, {.channels = 8, .size = 3, .pad = 1, .groups = 2, .bias = true});
  x = net.apply(
      "concat", Concat{1},
      {net.apply("add", Binary{},
                 {net.apply("tanh", Activation{Activation::Function::tanh}, {branch}), x}),
       branch});
  x = net.apply("clip", Activation{Activation::Function::clip, 0, 1.5F}, {x});
  return net.finish(
      {net.fully_connected("fc", net.flatten("flatten", net.global_average_pool("mean", x)), 5)});
}

TEST(Training, GradientsAgreeWithFiniteDifferences) {
  constexpr float kStep = 2e-3F;
  for (const Graph& graph : {every_trainable_operator(), make_sparse_linear({.batch = 4})}) {
    Trainer trainer(graph);
    trainer.step();
    ASSERT_GE(trainer.gradients.size(), 2);
    for (const auto& [id, gradient] : trainer.gradients) {
      const auto steepest = static_cast<size_t>(
          std::ranges::max_element(gradient, {}, [](float x) { return std::abs(x); }) -
          gradient.begin());
      for (const size_t at : {steepest, size_t{0}, gradient.size() / 2, gradient.size() - 1}) {
        const auto loss_with = [&, changed = id](float change) {
          Graph nudged = graph;
          nudged.values[changed].content = [&](std::span<float> elements) {
            graph.values[changed].content(elements);
            elements[at] += change;
          };
          return Trainer(nudged).step();
        };
        EXPECT_NEAR(gradient[at], (loss_with(kStep) - loss_with(-kStep)) / (2 * kStep),
                    (0.03 * std::abs(gradient[steepest])) + 1e-4)
            << graph.values[id].name << "[" << at << "]";
      }
    }
  }
}

TEST(SlowTraining, LenetsLossFallsAndStaysFiniteOverAThousandSteps) {
  Trainer trainer(make_lenet({.batch = 4}));
  const double first = trainer.step();
  double last = first;
  for (int step = 1; step < 1000; ++step) last = trainer.step();
  EXPECT_LT(last, first / 10);
  EXPECT_GT(last, 0);
}

TEST(Training, RefusesByNameWhatHasNoGradient) {
  Builder net;
  const Graph graph = net.finish({net.layer_norm("norm", net.input("x", {2, 4}), 1e-5F)});
  EXPECT_EQ(error_of([&] { Trainer{graph}; }),
            "--train has no gradient for layer 'norm' (LayerNorm).");
}

}  // namespace
}  // namespace bench::test
