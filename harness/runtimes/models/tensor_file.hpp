#pragma once

#include "base/files.hpp"
#include "ops/tensor.hpp"

namespace bench::models {

struct TensorValues {
  Shape shape{};
  std::vector<double> values{};
};

// A NumPy .npy file or an ONNX TensorProto, told apart by content.
TensorValues read_tensor_values(const Path& path);

}  // namespace bench::models
