#include "harness/runtimes/models/costs.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/parsing.hpp"
#include "harness/traces/dialect.hpp"

namespace bench::models {
namespace {

// Empty if an extent is not known.
std::vector<double> extents_of(const RowTensor& tensor) {
  std::vector<double> extents;
  for (const std::string& text : split(tensor.shape, 'x')) {
    int64_t extent = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), extent);
    if (error != std::errc() || end != text.data() + text.size()) return {};
    extents.push_back(static_cast<double>(extent));
  }
  return extents;
}

double elements_in(const RowTensor& tensor) {
  const std::vector<double> extents = extents_of(tensor);
  double count = extents.empty() ? 0 : 1;
  for (const double extent : extents) count *= extent;
  return count;
}

bool has_part(const std::string& text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return text.find(part) != std::string::npos; });
}

double bytes_in(const RowTensor& tensor) {
  double size = 4;
  if (has_part(tensor.layout, {"int8", ":u8", ":i8", "bool"})) size = 1;
  if (has_part(tensor.layout, {"f16", "float16"})) size = 2;
  if (has_part(tensor.layout, {"int64", ":i64", "float64", "double"})) size = 8;
  return size * elements_in(tensor);
}

// How many products go into one element of the output; 0 for any other operator.
double products_per_output(const Row& row) {
  const std::vector<double> input = extents_of(row.inputs[0]);
  const std::vector<double> output = extents_of(row.outputs[0]);
  if (input.empty() || output.size() < 2) return 0;
  const bool has_batch = input.size() > 1;
  if (is_one_of(row.op, {"Gemm", "FusedGemm"}) && has_batch)
    return elements_in(row.inputs[0]) / output[0];
  if (is_one_of(row.op, {"MatMul", "FusedMatMul", "FullyConnected", "Linear"})) return input.back();
  const bool is_convolution =
      is_one_of(row.op, {"Conv", "FusedConv", "Convolution", "Conv1d", "Conv2d", "Conv3d"});
  return is_convolution && row.inputs.size() > 1 ? elements_in(row.inputs[1]) / output[1] : 0;
}

}  // namespace

RowCost cost_of(const Row& row, const std::vector<bool>& are_weights) {
  if (row.inputs.empty() || row.outputs.empty() || row.holds_layers ||
      elements_in(row.outputs[0]) == 0)
    return {};
  const double products = products_per_output(row);
  // Of any other operator, bench cannot tell how much it computes or reads.
  const bool passes_once =
      is_one_of(row.op, {"Add", "Sub", "Mul", "Div", "Pow", "Sqrt", "Erf", "Where", "Clip", "Cast",
                         "Convert", "Eltwise", "MVN", "Transpose"}) ||
      has_part(row.op, {"Relu", "ReLU", "Gelu", "GELU", "SiLU", "Sigmoid", "Tanh", "Softmax",
                        "Pool", "Norm", "Reduce", "Reorder", "uantizeLinear"});
  if (products == 0 && !passes_once) return {};
  double bytes = 0;
  double weights = 0;
  for (size_t at = 0; at < row.inputs.size(); ++at) {
    bytes += bytes_in(row.inputs[at]);
    const bool is_weight = at < are_weights.size()
                               ? are_weights[at]
                               : products > 0 && at == 1 && !row.op.ends_with("MatMul");
    if (is_weight) weights += bytes_in(row.inputs[at]);
  }
  // ONNX Runtime's profile leaves out the weights that it has packed.
  if (products > 0 && (row.inputs.size() == 1 || extents_of(row.inputs[1]).size() == 1)) {
    const double packed = products * extents_of(row.outputs[0]).back() * bytes_in(row.inputs[0]) /
                          elements_in(row.inputs[0]);
    bytes += packed;
    weights += packed;
  }
  for (const RowTensor& output : row.outputs) bytes += bytes_in(output);
  return {std::llround(2 * products * elements_in(row.outputs[0])), std::llround(bytes),
          std::llround(weights)};
}

}  // namespace bench::models
