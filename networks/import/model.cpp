#include "networks/import/model.hpp"

#include <array>

#include "base/error.hpp"
#include "base/parsing.hpp"
#include "base/text_input.hpp"
#include "networks/import/mxnet/symbol_graph.hpp"
#include "networks/import/onnx/importer.hpp"

namespace bench {
namespace {

struct OtherFormat {
  std::string_view start;
  std::string_view message;
};

constexpr std::string_view kCheckpoint =
    "a PyTorch checkpoint or another archive, which holds no graph that bench can read. Export the "
    "model with torch.onnx.export";

constexpr std::array<OtherFormat, 6> kOtherFormats = {{
    {"version https://git-lfs",
     "a Git LFS pointer, not the model. Fetch the file with `git lfs pull`"},
    {"PK\x03\x04", kCheckpoint},
    {"\x80\x02", kCheckpoint},
    {"\x80\x04", kCheckpoint},
    {"\x89HDF", "a Keras or HDF5 file. Convert it to ONNX"},
    {"\x12\x01", "an MXNet parameter file. Give its -symbol.json instead"},
}};

}  // namespace

InputShapes parse_input_shapes(const std::string& text) {
  InputShapes shapes;
  if (text.empty()) return shapes;
  for (const std::string& item : split(text, ',')) {
    const size_t equals = item.rfind('=');
    const auto [entry, is_new] =
        shapes.try_emplace(equals == std::string::npos ? "" : item.substr(0, equals));
    if (!is_new)
      fail(
          "--shape gives one input two shapes. Write a shape as 1x3x224x224, and name each input: "
          "NAME=1x3x224x224.");
    for (const std::string& extent : split(item.substr(equals + 1), 'x')) {
      entry->second.push_back(
          parse_integer("shape (as in 1x3x224x224): each extent", extent, 1, 1'000'000'000));
    }
  }
  return shapes;
}

InputValues parse_input_values(const std::map<std::string, std::string>& pairs) {
  InputValues values;
  for (const auto& [name, text] : pairs) {
    const bool is_switch = text == "true" || text == "false";
    values[name] = static_cast<float>(
        parse_number("input (a file or a folder needs --backend onnxruntime): the value of " + name,
                     is_switch ? std::to_string(static_cast<int>(text == "true")) : text,
                     -kExactIntegers, kExactIntegers));
  }
  return values;
}

Graph import_model(const Path& path, const ImportOptions& options) {
  ByteSource source = open_bytes(path);
  for (const OtherFormat& other : kOtherFormats) {
    if (look_ahead(source, other.start.size()) == other.start)
      fail("'{}' is {}.", path.string(), other.message);
  }
  source = decoded(std::move(source), path.string());
  const std::string start = look_ahead(source, 256);
  if (start.empty()) fail("'{}' is empty. Export or copy the model again.", path.string());
  const size_t first = start.find_first_not_of(" \t\r\n");
  const bool is_json = first != std::string::npos && start[first] == '{';
  Graph graph = is_json ? symbol_to_graph(read_symbol_file(path), options)
                        : onnx_import::to_graph(onnx_import::read_model_file(path), options);
  if (is_json) graph.sources = {std::filesystem::absolute(path)};
  return graph;
}

}  // namespace bench
