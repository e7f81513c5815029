#include "harness/runtimes/models/outline.hpp"

#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>

#include "base/error.hpp"
#include "harness/runtimes/models/wire.hpp"

namespace bench::models {
namespace {

// The field numbers are those of onnx.proto.

// Empty if the message has no such field.
std::optional<std::string_view> member(std::string_view message, uint64_t number) {
  for (const Field& field : fields_of(message)) {
    if (field.number == number) return field.bytes;
  }
  return std::nullopt;
}

int64_t denormals_in(const std::vector<Field>& tensor) {
  const bool is_float = std::ranges::any_of(
      tensor, [](const Field& field) { return field.number == 2 && field.value == 1; });
  int64_t count = 0;
  for (const Field& field : tensor) {
    if (!is_float || (field.number != 4 && field.number != 9)) continue;
    for (size_t at = 0; at + sizeof(float) <= field.bytes.size(); at += sizeof(float)) {
      float value = 0;
      std::memcpy(&value, &field.bytes[at], sizeof value);
      count += std::fpclassify(value) == FP_SUBNORMAL ? 1 : 0;
    }
  }
  return count;
}

void read_constant(std::string_view tensor, Outline& outline) {
  const std::vector<Field> fields = fields_of(tensor);
  if (const int64_t count = denormals_in(fields); count > 0)
    outline.denormals[std::string(member(tensor, 8).value_or(""))] = count;
  for (const Field& field : fields) {
    // FLOAT16 and BFLOAT16.
    if (field.number == 2 && (field.value == 10 || field.value == 16))
      outline.has_half_weights = true;
    if (field.number == 8) outline.constants[std::string(field.bytes)] = integers_in(fields, 1);
    if (field.number == 13 && member(field.bytes, 1) == "location")
      outline.weight_files.emplace(member(field.bytes, 2).value_or(""));
  }
}

// Empty for a tensor, a graph or anything long.
std::string attribute_text(std::string_view attribute) {
  constexpr size_t kLongest = 40;
  const std::vector<Field> fields = fields_of(attribute);
  std::string text = fmt::format("{}", fmt::join(integers_in(fields, 8), "x"));
  for (const auto& [number, value, bytes] : fields) {
    if (float real = 0; number == 2 && bytes.size() == sizeof real) {
      std::memcpy(&real, bytes.data(), sizeof real);
      text = fmt::format("{}", real);
    }
    if (number == 3) text = std::to_string(static_cast<int64_t>(value));
    if (number == 4) text = bytes;
  }
  return text.size() > kLongest ? "" : text;
}

void read_graph(std::string_view graph, int depth, Outline& outline);

void read_node(std::string_view message, int depth, Outline& outline) {
  OutlineNode node;
  for (const auto& [number, value, bytes] : fields_of(message)) {
    if (number == 1) node.inputs.emplace_back(bytes);
    if (number == 2) node.outputs.emplace_back(bytes);
    if (number == 3) node.name = bytes;
    if (number == 4) node.op = bytes;
    if (number != 5) continue;
    if (member(bytes, 1) == "activation") node.activation = member(bytes, 4).value_or("");
    if (std::string text = attribute_text(bytes); !text.empty())
      node.attributes.emplace(member(bytes, 1).value_or(""), std::move(text));
    if (const auto tensor = member(bytes, 5)) read_constant(*tensor, outline);
    if (const auto graph = member(bytes, 6)) read_graph(*graph, depth + 1, outline);
  }
  outline.nodes.push_back(std::move(node));
}

void read_graph(std::string_view graph, int depth, Outline& outline) {
  constexpr int kDeepest = 64;
  if (depth > kDeepest) fail("its graphs nest too deeply");
  for (const auto& [number, value, bytes] : fields_of(graph)) {
    if (number == 1) read_node(bytes, depth, outline);
    if (number == 5) read_constant(bytes, outline);
    if (number != 11 || depth > 0) continue;
    const std::string_view tensor_type = member(member(bytes, 2).value_or(""), 1).value_or("");
    auto& [name, symbols] = outline.inputs.emplace_back();
    name = member(bytes, 1).value_or("");
    if (!member(tensor_type, 2)) outline.shapeless_inputs.insert(name);
    for (const Field& axis : fields_of(member(tensor_type, 2).value_or("")))
      symbols.emplace_back(member(axis.bytes, 2).value_or(""));
  }
}

}  // namespace

Outline outline_of(std::string_view model) {
  const std::optional<std::string_view> graph = member(model, 7);
  if (!graph) fail("it has no graph");
  Outline outline;
  read_graph(*graph, 0, outline);
  // Before version 4 of the format, every initializer had to be an input too.
  const bool can_override = std::ranges::any_of(integers_in(fields_of(model), 1),
                                                [](int64_t version) { return version >= 4; });
  for (const auto& input : outline.inputs) {
    if (can_override && outline.constants.contains(input.first))
      outline.overridable.insert(input.first);
  }
  std::erase_if(outline.inputs,
                [&](const auto& input) { return outline.constants.contains(input.first); });
  return outline;
}

Outline outline_in(const Path& path) {
  const MappedFile file(path);
  if (file.bytes().starts_with("version https://git-lfs"))
    fail("'{}' is a Git LFS pointer, not the model. Fetch the file with `git lfs pull`.",
         path.string());
  try {
    return outline_of(file.bytes());
  } catch (const Error&) {
    return {};
  }
}

std::vector<Path> files_of(const Path& model) {
  if (model.extension() == ".xml") return {model, Path(model).replace_extension(".bin")};
  const Outline outline = outline_in(model);
  if (outline.nodes.empty()) return {};
  std::vector<Path> files = {model};
  for (const std::string& name : outline.weight_files)
    files.push_back((model.parent_path() / name).lexically_normal());
  return files;
}

std::string name_of_node(const OutlineNode& node) {
  return !node.name.empty() || node.outputs.empty() ? node.name : node.outputs[0];
}

std::set<std::string> constant_tensors(const Outline& outline) {
  std::set<std::string> constants;
  for (const auto& entry : outline.constants) constants.insert(entry.first);
  for (const OutlineNode& node : outline.nodes) {
    const bool is_constant = std::ranges::all_of(node.inputs, [&](const std::string& input) {
      return input.empty() || constants.contains(input);
    });
    if (is_constant) constants.insert(node.outputs.begin(), node.outputs.end());
  }
  return constants;
}

}  // namespace bench::models
