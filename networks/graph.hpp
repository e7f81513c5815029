#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "ops/operators.hpp"
#include "ops/tensor.hpp"

namespace bench {

// An index into Graph::values.
using ValueId = size_t;

enum class ValueRole : uint8_t {
  input,
  parameter,
  // Fixed like a parameter, but neither learnt nor counted as one.
  constant,
  activation,
  gradient,
};

// Writes a tensor's elements, dense and row-major. Being a function, it costs no memory until then.
using Content = std::function<void(std::span<float> elements)>;

struct Value {
  std::string name;
  TensorType type;
  ValueRole role = ValueRole::activation;
  // Of an input or a weight.
  Content content{};
  // See Operand::ranges.
  std::vector<Range> ranges{};
  // Of a constant that is a parameter in another shape, and so is learnt but not counted again.
  bool restates_parameter = false;

  bool is_learnt() const { return role == ValueRole::parameter || restates_parameter; }
  bool is_weight() const { return role == ValueRole::parameter || role == ValueRole::constant; }
  bool is_computed() const { return role == ValueRole::activation || role == ValueRole::gradient; }

  std::vector<float> elements() const;
};

enum class NodePhase : uint8_t { forward, backward, update };

struct Node {
  std::string name;
  Operator op;
  std::vector<ValueId> inputs;
  std::vector<ValueId> outputs;
  NodePhase phase = NodePhase::forward;
  // The layers that were fused into it, itself among them.
  std::vector<std::string> members{};
  // The forward layer that a backward step or an update belongs to.
  std::string serves{};
  // Of an imported model: the file's operators that it stands for.
  std::vector<std::string> operations{};
};

// Nodes stand in the order in which they run.
struct Graph {
  std::vector<Value> values;
  std::vector<Node> nodes;
  std::vector<ValueId> outputs;
  // The files that it was read from, the model first.
  std::vector<Path> sources;
  std::vector<std::string> warnings;
  // Of an imported model: the samples in its first input.
  std::optional<int64_t> batch;
  // Of a language model: how many one iteration takes in, over all samples.
  std::optional<int64_t> tokens;
  // Of one that makes text: whether an iteration gives the first token, or a later one.
  std::optional<bool> makes_first_token;

  ValueId add_value(Value value);

  // Infers and adds the node's outputs. Throws if the inputs do not fit.
  Node& add_node(const std::string& name, const Operator& op, const std::vector<ValueId>& inputs);

  const Shape& shape_of(ValueId id) const { return values[id].type.shape; }
  std::vector<TensorType> types_of(const std::vector<ValueId>& ids) const;

  // By value: the nodes that read it, once for each reading.
  std::vector<std::vector<size_t>> readers() const;

  bool is_output(ValueId id) const;
  bool trains() const { return !nodes.empty() && nodes.back().phase == NodePhase::update; }
  int64_t parameter_count() const;
  int64_t multiply_adds() const;
};

}  // namespace bench
