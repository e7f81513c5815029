#include "harness/runtimes/onnxruntime/mapping.hpp"

#include <algorithm>

#include "harness/traces/dialect.hpp"

namespace bench::ort {
namespace {

constexpr size_t kNoNode = SIZE_MAX;

struct Links {
  explicit Links(const Outline& outline) : nodes(outline.nodes) {
    for (size_t at = 0; at < nodes.size(); ++at) {
      if (!nodes[at].name.empty()) named.emplace(nodes[at].name, at);
      for (const std::string& input : nodes[at].inputs) readers[input].push_back(at);
      for (const std::string& output : nodes[at].outputs) {
        if (!output.empty()) writers.emplace(output, at);
      }
    }
  }

  size_t writer_of(const std::string& tensor) const {
    return writers.contains(tensor) ? writers.at(tensor) : kNoNode;
  }

  std::vector<size_t> readers_of(size_t node) const {
    const bool is_read = !nodes[node].outputs.empty() && readers.contains(nodes[node].outputs[0]);
    return is_read ? readers.at(nodes[node].outputs[0]) : std::vector<size_t>();
  }

  const std::vector<OutlineNode>& nodes;
  std::unordered_map<std::string, size_t> named;
  std::unordered_map<std::string, size_t> writers;
  std::unordered_map<std::string, std::vector<size_t>> readers;
};

// Each of the model's nodes is claimed by one optimised node, on ever weaker evidence.
class Tracer {
 public:
  Tracer(const Outline& model, const Outline& optimised)
      : model_(model),
        optimised_(optimised),
        denormals_(model.denormals),
        constants_(constant_tensors(model)),
        owner_(model.nodes.size(), kNoNode),
        claims_(optimised.nodes.size()) {}

  std::vector<Row> run() {
    for (const auto step : {&Tracer::claim_namesake, &Tracer::claim_outputs,
                            &Tracer::claim_epilogue, &Tracer::claim_inputs}) {
      for (size_t node = 0; node < claims_.size(); ++node) (this->*step)(node);
    }
    std::vector<Row> origins(claims_.size());
    for (size_t node = 0; node < claims_.size(); ++node) {
      if (!claims_[node].empty()) origins[node] = origin_of_claims(node);
    }
    for (size_t node = 0; node < claims_.size(); ++node) {
      if (claims_[node].empty()) origins[node] = origin_by_neighbour(node, origins);
    }
    return origins;
  }

 private:
  void claim(size_t node, size_t original) {
    if (original == kNoNode || owner_[original] != kNoNode) return;
    owner_[original] = node;
    claims_[node].push_back(original);
  }

  bool moves_data(size_t node) const {
    const std::string& op = optimised_.nodes[node].op;
    return op.starts_with("Reorder") || op.starts_with("Memcpy") ||
           is_one_of(op, {"Transpose", "Cast", "Reshape"});
  }

  // A node in the NCHWc layout is named after the output that it had before.
  void claim_namesake(size_t node) {
    const OutlineNode& own = optimised_.nodes[node];
    if (model_.named.contains(own.name)) claim(node, model_.named.at(own.name));
    for (const std::string_view ending : {"_nchwc", "_bn_nchwc", "_mul_nchwc"}) {
      if (const size_t at = own.name.rfind(ending); at != std::string::npos)
        claim(node, model_.writer_of(own.name.substr(0, at)));
    }
  }

  // A conversion that was put in takes over the name of the output, but not the work.
  void claim_outputs(size_t node) {
    const OutlineNode& own = optimised_.nodes[node];
    for (const std::string& output : own.outputs) {
      const size_t original = model_.writer_of(output);
      if (original == kNoNode) continue;
      const bool was_put_in = moves_data(node) && claims_[node].empty() &&
                              model_.nodes[original].op != own.op && !own.inputs.empty();
      const size_t worker = was_put_in ? optimised_.writer_of(own.inputs[0]) : node;
      if (worker != kNoNode) claim(worker, original);
    }
  }

  // An NCHWc convolution may have taken in the sum and the activation that follow, under its old
  // name.
  void claim_epilogue(size_t node) {
    const OutlineNode& own = optimised_.nodes[node];
    if (claims_[node].empty() || own.name.find("_nchwc") == std::string::npos) return;
    size_t last = claims_[node][0];
    const auto extend = [&](std::initializer_list<std::string_view> ops) {
      const std::vector<size_t> readers = model_.readers_of(last);
      if (readers.size() == 1 && is_one_of(model_.nodes[readers[0]].op, ops))
        claim(node, last = readers[0]);
    };
    if (own.inputs.size() > 3) extend({"Add", "Sum"});
    if (model_.nodes[last].op != own.activation) extend({own.activation});
  }

  // What no other node does before it, it must do itself. Arithmetic on constants was done at
  // loading.
  void claim_inputs(size_t node) {
    for (size_t next = 0; next < claims_[node].size(); ++next) {
      for (const std::string& input : model_.nodes[claims_[node][next]].inputs) {
        if (!constants_.contains(input) && optimised_.writer_of(input) == kNoNode)
          claim(node, model_.writer_of(input));
      }
    }
  }

  Row origin_of_claims(size_t node) {
    std::vector<size_t>& claims = claims_[node];
    // "FusedConv" is most like a Conv.
    const size_t likest = std::ranges::max(claims, {}, [&](size_t original) {
      const std::string& op = model_.nodes[original].op;
      return optimised_.nodes[node].op.find(op) == std::string::npos ? 0 : op.size();
    });
    std::ranges::sort(claims);
    Row origin{name_of_node(model_.nodes[likest])};
    for (const size_t original : claims) {
      origin.members.push_back(name_of_node(model_.nodes[original]));
      origin.operations.push_back(model_.nodes[original].op);
      for (const std::string& input : model_.nodes[original].inputs)
        origin.denormals.weights += denormals_.contains(input) ? denormals_.at(input) : 0;
    }
    return origin;
  }

  // A conversion goes by the node that it serves. Any other is a part of that node, which was
  // split.
  Row origin_by_neighbour(size_t node, const std::vector<Row>& origins) const {
    const OutlineNode& own = optimised_.nodes[node];
    size_t neighbour = own.op == "ReorderOutput" && !own.inputs.empty()
                           ? optimised_.writer_of(own.inputs[0])
                           : node;
    for (size_t steps = 0; neighbour != kNoNode && claims_[neighbour].empty(); ++steps) {
      const std::vector<size_t> readers = optimised_.readers_of(neighbour);
      neighbour = readers.empty() || steps == claims_.size() ? kNoNode : readers[0];
    }
    if (neighbour == kNoNode && !own.inputs.empty())
      neighbour = optimised_.writer_of(own.inputs[0]);
    Row origin{.name = name_of_node(own),
               .kind = moves_data(node) ? RowKind::reorder : RowKind::compute};
    if (neighbour == kNoNode || claims_[neighbour].empty()) return origin;
    origin.name = origins[neighbour].name + " (" + own.op + ")";
    if (!moves_data(node)) origin.members = origins[neighbour].members;
    return origin;
  }

  Links model_;
  Links optimised_;
  const std::map<std::string, int64_t>& denormals_;
  std::set<std::string> constants_;
  // By the model's node, and by the optimised one.
  std::vector<size_t> owner_;
  std::vector<std::vector<size_t>> claims_;
};

}  // namespace

std::vector<Row> trace_origins(const Outline& model, const Outline& optimised) {
  return Tracer(model, optimised).run();
}

}  // namespace bench::ort
