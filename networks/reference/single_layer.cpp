#include <fmt/format.h>
#include "networks/builder.hpp"
#include "networks/catalog.hpp"
#include "ops/benchdnn/descriptor.hpp"

namespace bench {

Graph make_single_layer(const std::string& descriptor, int64_t batch) {
  const SingleLayer layer = parse_problem(descriptor, batch);
  Builder net;
  std::vector<ValueId> inputs = {net.input("data", layer.inputs[0])};
  const auto* stated = std::get_if<StatedPrimitive>(&layer.op);
  for (size_t at = 1; at < layer.inputs.size(); ++at) {
    // A sum overwrites what it adds, so each iteration makes that anew, in a row of its own.
    if (stated != nullptr && stated->has_sum() && at + 1 == layer.inputs.size()) {
      inputs.push_back(
          net.apply("what the sum adds", Copy{}, {net.input("addend", layer.inputs[at])}));
    } else {
      inputs.push_back(
          net.variable(at == 1 ? "weight" : fmt::format("operand{}", at), {layer.inputs[at]}));
    }
  }
  Graph graph = net.finish({net.apply(descriptor, layer.op, inputs)});
  graph.batch = operator_name(layer.op) == MatMul::name() ? 1 : layer.inputs[0][0];
  return graph;
}

}  // namespace bench
