#pragma once

#include <map>
#include <optional>

#include "networks/graph.hpp"

namespace bench {

// By input name. The empty name stands for the first input.
using InputShapes = std::map<std::string, Shape>;

// From "1x3x224x224", or "image=1x3x224x224,mask=1x224".
InputShapes parse_input_shapes(const std::string& text);

// By input name: the number that fills it.
using InputValues = std::map<std::string, float>;

// From the pairs of --input.
InputValues parse_input_values(const std::map<std::string, std::string>& pairs);

struct ImportOptions {
  std::optional<int64_t> batch{};
  InputShapes shapes{};
  // A larger tensor is refused at once.
  uint64_t memory_bytes = UINT64_MAX;
  InputValues values{};
  // For the open axes of length.
  std::optional<int64_t> sequence{};
};

// An ONNX or MXNet symbol file, told apart by content.
Graph import_model(const Path& path, const ImportOptions& options);

}  // namespace bench
