#include "harness/runtimes/openvino/graph.hpp"

#include <pugixml.hpp>

#include <algorithm>

#include "base/error.hpp"
#include "base/parsing.hpp"
#include "harness/runtimes/models/costs.hpp"
#include "harness/traces/dialect.hpp"

namespace bench::openvino {
namespace {

constexpr size_t kAbsent = SIZE_MAX;

// Finds the nodes of an ONNX model behind the names that OpenVINO gives.
class ModelNodes {
 public:
  explicit ModelNodes(const models::Outline& model)
      : model_(model), constants_(constant_tensors(model)) {
    for (size_t at = 0; at < model.nodes.size(); ++at) {
      for (const std::string& output : model.nodes[at].outputs) writers_.emplace(output, at);
      if (!model.nodes[at].name.empty()) named_.emplace(model.nodes[at].name, at);
    }
  }

  // Gives the row the nodes that the names stand for. A node that was split has names such as
  // "conv/WithoutBiases", and the last node of a model has that of its output.
  void claim(const std::vector<std::string>& names, std::set<size_t>& nodes) {
    for (std::string name : names) {
      if (find(name) == kAbsent) name.resize(std::min(name.size(), name.find_last_of("/_.")));
      if (const size_t node = find(name); node != kAbsent && !is_constant(node)) nodes.insert(node);
    }
    claimed_.insert(nodes.begin(), nodes.end());
  }

  // Its passes drop the names of nodes that they merge into a later one.
  void claim_inputs(std::set<size_t>& nodes) {
    for (std::vector<size_t> open(nodes.begin(), nodes.end()); !open.empty();) {
      const models::OutlineNode& node = model_.nodes[open.back()];
      open.pop_back();
      for (const std::string& input : node.inputs) {
        const auto writer = writers_.find(input);
        if (writer == writers_.end() || constants_.contains(input) ||
            !claimed_.insert(writer->second).second)
          continue;
        nodes.insert(writer->second);
        open.push_back(writer->second);
      }
    }
  }

  // It takes the name of the node that does most of the work, or else of the first.
  void describe(const std::set<size_t>& nodes, Row& row) const {
    if (nodes.empty()) return;
    const auto is_like = [&](size_t at) {
      const std::string& op = model_.nodes[at].op;
      return op.starts_with("Conv") || is_one_of(op, {"Gemm", "MatMul"}) || op == row.op;
    };
    const auto likest = std::ranges::find_if(nodes, is_like);
    row.name = name_of_node(model_.nodes[likest == nodes.end() ? *nodes.begin() : *likest]);
    row.members.clear();
    for (const size_t at : nodes) {
      const models::OutlineNode& node = model_.nodes[at];
      row.members.push_back(name_of_node(node));
      row.operations.push_back(node.op);
      for (const std::string& input : node.inputs)
        row.denormals.weights += model_.denormals.contains(input) ? model_.denormals.at(input) : 0;
    }
  }

 private:
  size_t find(const std::string& name) const {
    if (named_.contains(name)) return named_.at(name);
    return writers_.contains(name) ? writers_.at(name) : kAbsent;
  }

  bool is_constant(size_t at) const {
    const std::vector<std::string>& outputs = model_.nodes[at].outputs;
    return outputs.empty() || constants_.contains(outputs[0]);
  }

  const models::Outline& model_;
  std::set<std::string> constants_;
  std::map<std::string, size_t> named_;
  std::map<std::string, size_t> writers_;
  std::set<size_t> claimed_;
};

struct ExecutedNode {
  std::string name{};
  Row row{};
  bool is_constant = false;
  // By the place of an input: the node that makes it.
  std::map<size_t, ExecutedNode*> sources{};
  ExecutedNode* reader = nullptr;
  std::set<size_t> model_nodes{};
};

std::vector<RowTensor> tensors_of(const pugi::xml_node& ports) {
  std::vector<RowTensor> tensors;
  for (const pugi::xml_node& port : ports.children("port")) {
    std::string& shape = tensors.emplace_back().shape;
    for (const pugi::xml_node& extent : port.children("dim"))
      shape += fmt::format("{}{}", shape.empty() ? "" : "x",
                           extent.text().as_llong() < 0 ? "?" : extent.child_value());
  }
  return tensors;
}

ExecutedNode node_of(const pugi::xml_node& layer) {
  const auto text = [data = layer.child("data")](const char* key) {
    return std::string(data.attribute(key).value());
  };
  ExecutedNode node{layer.attribute("name").value()};
  Row& row = node.row = {.name = node.name,
                         .op = layer.attribute("type").value(),
                         .members = split(text("originalLayersNames"), ','),
                         .inputs = tensors_of(layer.child("input")),
                         .outputs = tensors_of(layer.child("output"))};
  std::erase(row.members, "");
  const std::string layout = split(text("outputLayouts"), ',')[0];
  for (RowTensor& output : row.outputs)
    output.layout = layout + ':' + split(text("outputPrecisions"), ',')[0];
  if (row.op == "Reorder" || (row.op == "Convert" && row.members.empty())) {
    row.kind = RowKind::reorder;
    row.members.clear();
  }
  return node;
}

bool is_constant(const ExecutedNode& node) {
  return node.row.op == "Const" ||
         (!node.sources.empty() && std::ranges::all_of(node.sources, [](const auto& source) {
           return source.second->is_constant;
         }));
}

// By their ids, which rise along the edges.
std::map<int64_t, ExecutedNode> read_nodes(const Path& file) {
  pugi::xml_document document;
  if (!document.load_file(file.c_str())) fail("OpenVINO saved a graph that cannot be read.");
  std::map<int64_t, ExecutedNode> nodes;
  for (const pugi::xml_node& layer : document.child("net").child("layers"))
    nodes.emplace(layer.attribute("id").as_llong(), node_of(layer));
  for (const pugi::xml_node& edge : document.child("net").child("edges")) {
    ExecutedNode& source = nodes.at(edge.attribute("from-layer").as_llong());
    ExecutedNode& target = nodes.at(edge.attribute("to-layer").as_llong());
    const size_t port = edge.attribute("to-port").as_uint();
    target.sources[port] = &source;
    if (source.reader == nullptr) source.reader = &target;
    if (port < target.row.inputs.size() && !source.row.outputs.empty())
      target.row.inputs[port].layout = source.row.outputs[0].layout;
  }
  for (auto& [id, node] : nodes) node.is_constant = is_constant(node);
  return nodes;
}

bool is_port(const ExecutedNode& node) { return is_one_of(node.row.op, {"Input", "Output"}); }

// A conversion goes by the layer that it serves, since its own name tells layouts or holds a
// counter.
void name_conversion(ExecutedNode& node) {
  const bool serves_reader = node.reader != nullptr && !is_port(*node.reader);
  if (!serves_reader && node.sources.empty()) return;
  const ExecutedNode& served = serves_reader ? *node.reader : *node.sources.begin()->second;
  node.row.name =
      fmt::format("{} ({} {})", served.row.name, node.row.op, serves_reader ? "before" : "after");
}

}  // namespace

std::map<std::string, Row> read_executed_graph(const Path& file, const models::Outline& model) {
  std::map<int64_t, ExecutedNode> nodes = read_nodes(file);
  std::vector<ExecutedNode*> working;
  for (auto& [id, node] : nodes) {
    if (!node.is_constant && !is_port(node)) working.push_back(&node);
  }
  ModelNodes originals(model);
  for (ExecutedNode* node : working) originals.claim(node->row.members, node->model_nodes);
  for (ExecutedNode* node : working) {
    originals.claim_inputs(node->model_nodes);
    originals.describe(node->model_nodes, node->row);
  }
  std::map<std::string, Row> rows;
  for (ExecutedNode* node : working) {
    if (node->row.kind == RowKind::reorder) name_conversion(*node);
    std::vector<bool> are_weights(node->row.inputs.size());
    for (const auto& [port, source] : node->sources) {
      if (port < are_weights.size()) are_weights[port] = source->is_constant;
    }
    node->row.cost = models::cost_of(node->row, are_weights);
    rows.emplace(node->name, node->row);
  }
  return rows;
}

}  // namespace bench::openvino
