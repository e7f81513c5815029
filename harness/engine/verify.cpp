#include "harness/engine/verify.hpp"

#include <algorithm>
#include <map>

#include "baselines/model/outputs.hpp"
#include "baselines/model/statistics.hpp"
#include "harness/engine/executor.hpp"
#include "harness/system/interruption.hpp"
#include "networks/rewrites/rewrites.hpp"
#include "ops/reference/kernels.hpp"

namespace bench {
namespace {

using Tensor = std::vector<float>;

// An update has no output, and changes its first input among the `known` instead.
std::vector<Tensor> expected_outputs(const Graph& graph, const Node& node,
                                     std::map<ValueId, Tensor>& known) {
  std::vector<void*> inputs;
  for (const ValueId id : node.inputs) {
    const Value& value = graph.values[id];
    if (!known.contains(id) && !value.is_computed()) known[id] = value.elements();

    inputs.push_back(known[id].data());
  }
  std::vector<Tensor> expected;
  std::vector<void*> outputs;
  outputs.reserve(node.outputs.size());
  expected.reserve(node.outputs.size());
  for (const ValueId id : node.outputs)
    outputs.push_back(expected.emplace_back(element_count(graph.shape_of(id))).data());
  run_reference(node.op, graph.types_of(node.inputs), graph.types_of(node.outputs),
                {inputs, outputs});
  return expected;
}

double tolerance_for(const Prepared& prepared, const Node& node) {
  if (node.phase == NodePhase::backward) return kGradientTolerance;
  // A value halfway between two steps may go to either.
  const bool rounds = prepared.graph.values[node.outputs.empty() ? node.inputs[0] : node.outputs[0]]
                          .type.quantisation ||
                      is_quantised_layer(prepared.graph, node);
  return kLayerTolerances[static_cast<size_t>(rounds ? Precision::int8 : prepared.precision)];
}

// What errors are set against where the output itself may be all zeros. A bias that a later
// BatchNorm cancels has no gradient, so that of the layer's weights counts; a logarithm of 1 is 0.
double least_scale(const Node& node, const std::vector<Tensor>& expected, size_t output) {
  if (node.phase == NodePhase::backward && output > 1)
    return std::max(std::ranges::max(expected[1]), -std::ranges::min(expected[1]));
  const auto* softmax = std::get_if<Softmax>(&node.op);
  return softmax != nullptr && softmax->logarithm ? 1 : 0;
}

// Integers end where calibration did, and a right kernel saturates there.
void saturate(Tensor& tensor, const Plan& plan, size_t slot) {
  const std::vector<Range>& ranges = plan.value_in(slot).ranges;
  if (plan.slots[slot].is_weight || ranges.empty() || !plan.slots[slot].layout.name.ends_with('8'))
    return;
  const float reach = std::max(ranges[0].high, -ranges[0].low);
  for (float& element : tensor) element = std::min(std::max(element, -reach), reach);
}

// Timed iterations start on buffers that the one before has left dirty, so the checked one must
// too. In training, that iteration also moves the weights.
std::map<ValueId, Tensor> state_after_one_iteration(Executor& executor, Backend& backend) {
  executor.run_all();
  std::map<ValueId, Tensor> known;
  const Plan& plan = executor.plan();
  for (size_t slot = 0; plan.graph.trains() && slot < plan.slots.size(); ++slot) {
    if (plan.slots[slot].is_weight)
      known[plan.slots[slot].value] = executor.plain_copy(slot, backend);
  }
  return known;
}

}  // namespace

Precision coarsest_precision(const Prepared& prepared) {
  const Graph& graph = prepared.graph;
  return std::ranges::any_of(graph.nodes,
                             [&](const Node& node) { return is_quantised_layer(graph, node); })
             ? Precision::int8
             : prepared.precision;
}

std::vector<LayerCheck> verify_case(const Prepared& prepared) {
  const Graph& graph = prepared.graph;
  Backend& backend = *prepared.backend;
  const std::vector<std::vector<size_t>> readers = graph.readers();
  Executor executor(make_plan(graph, backend, prepared.lookahead));
  std::map<ValueId, Tensor> known = state_after_one_iteration(executor, backend);
  std::vector<LayerCheck> checks;
  for (size_t at = 0; at < executor.step_count(); ++at) {
    check_interruption();
    executor.run_step(at);
    const Step& step = executor.plan().steps[at];
    if (!step.node || !step.kernel) continue;
    const Node& node = graph.nodes[*step.node];
    std::vector<Tensor> expected = expected_outputs(graph, node, known);
    if (!expected.empty()) saturate(expected[0], executor.plan(), step.outputs[0]);
    LayerCheck check{node.name, operator_name(node.op), step.kernel->traits().name,
                     tolerance_for(prepared, node)};
    if (node.outputs.empty())
      check.error =
          scaled_difference(known[node.inputs[0]], executor.plain_copy(step.inputs[0], backend));
    for (size_t i = 0; i < expected.size(); ++i) {
      const ValueId id = node.outputs[i];
      if (graph.values[id].type.data_type == DataType::opaque ||
          (readers[id].empty() && !graph.is_output(id)))
        continue;
      known[id] = executor.plain_copy(step.outputs[i], backend);
      check.error = std::max(
          check.error, scaled_difference(expected[i], known[id], least_scale(node, expected, i)));
    }
    checks.push_back(check);
    std::erase_if(known, [&](const auto& entry) {
      return readers[entry.first].empty() || readers[entry.first].back() == step.node;
    });
  }
  return checks;
}

std::vector<Tensor> run_for_outputs(const Prepared& prepared) {
  Executor executor(make_plan(prepared.graph, *prepared.backend, prepared.lookahead));
  executor.run_all();
  std::vector<Tensor> outputs;
  for (const size_t slot : executor.plan().output_slots)
    outputs.push_back(executor.plain_copy(slot, *prepared.backend));
  return outputs;
}

LayerCheck verify_outputs(const Prepared& expected, const Prepared& actual) {
  LayerCheck check{"(outputs)", "", "against unfused f32",
                   kOutputTolerances[static_cast<size_t>(coarsest_precision(actual))].value};
  const std::vector<Tensor> right = run_for_outputs(expected);
  const std::vector<Tensor> found = run_for_outputs(actual);
  for (size_t i = 0; i < right.size(); ++i)
    check.error = std::max(check.error, scaled_difference(right[i], found[i]));
  return check;
}

}  // namespace bench
