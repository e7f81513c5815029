#pragma once

#include <cstdint>
#include <string_view>

namespace bench::models {

// An element type of ONNX. Those without conversions are filled with zeros, and never compared.
struct ElementType {
  enum class Kind : uint8_t { real, integer, boolean, text, other };

  // As in TensorProto.DataType.
  int number;
  std::string_view name;
  Kind kind;
  size_t bits;
  // NumPy's code, without the byte order.
  std::string_view numpy_code{};
  double (*load)(const void* elements, size_t at) = nullptr;
  void (*store)(void* elements, size_t at, double value) = nullptr;
};

// Null for one that bench does not know.
const ElementType* element_type(int number);
const ElementType* numpy_element_type(std::string_view code);

}  // namespace bench::models
