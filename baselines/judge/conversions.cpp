#include "baselines/judge/conversions.hpp"

#include <algorithm>
#include <map>

namespace bench {
namespace {

// What ONNX Runtime's quantiser adds to the name of a node, and of the nodes that it puts around
// it.
constexpr std::string_view kQuantised = "_quant";

bool has_part(const std::string& text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return text.find(part) != std::string::npos; });
}

bool has_weights(const Row& row) {
  return row.role == RowRole::layer &&
         (row.op == "Linear" ||
          has_part(row.op, {"Conv", "conv", "MatMul", "matmul", "Gemm", "FullyConnected",
                            "::linear", "LSTM", "Attention"})) &&
         !has_part(row.op, {"Convert", "convert"});
}

bool quantises(const Row& row) {
  return row.role == RowRole::layer && !has_weights(row) &&
         has_part(row.op, {"Quantize", "quantize"});
}

bool is_conversion(const Row& row) {
  return row.role == RowRole::layer && !has_weights(row) &&
         (quantises(row) || row.kind == RowKind::reorder || row.op == "Cast" ||
          has_part(row.name, {"_quant_", "_quantized"})) &&
         !row.op.starts_with("QLinear");
}

std::string float_name(const std::string& name) {
  return name.ends_with(kQuantised) ? name.substr(0, name.size() - kQuantised.size()) : name;
}

std::string float_op(const std::string& op) {
  for (const char* plain : {"Conv", "MatMul", "Gemm", "LSTM"}) {
    if (has_part(op, {plain}) && (op[0] == 'Q' || has_part(op, {"Integer", "Quantize"})))
      return plain;
  }
  return op.starts_with("QLinear") ? op.substr(std::string_view("QLinear").size()) : op;
}

// A conversion serves the layer that its name tells, or else the one with weights that it leads up
// to, or else the last that it follows.
size_t served_layer(const std::vector<Row>& rows, size_t at,
                    const std::map<std::string, size_t>& weighted) {
  const Row& row = rows[at];
  if (const auto named = weighted.find(row.name.substr(0, row.name.find(kQuantised)));
      named != weighted.end())
    return named->second;
  const auto after = rows.begin() + static_cast<ptrdiff_t>(at);
  const auto next = std::find_if(after, rows.end(), [](const Row& each) {
    return each.role == RowRole::layer && !is_conversion(each);
  });
  const bool restores =
      has_part(row.op, {"Dequantize", "DeQuantize", "dequantize", "Cast", "Mul", "Add", "Output"});
  const auto last = std::find_if(std::make_reverse_iterator(after), rows.rend(), has_weights);
  if (last == rows.rend() || (!restores && next != rows.end() && has_weights(*next)))
    return static_cast<size_t>(std::find_if(after, rows.end(), has_weights) - rows.begin());
  return static_cast<size_t>(last.base() - rows.begin()) - 1;
}

}  // namespace

bool differ_in_types(const CaseInfo& base, const CaseInfo& head) {
  return property_text(base.config, "dtype") != property_text(head.config, "dtype") ||
         std::ranges::count_if(base.rows, quantises) != std::ranges::count_if(head.rows, quantises);
}

FloatView float_view(const std::vector<Row>& rows) {
  FloatView view{rows, std::vector<std::vector<size_t>>(rows.size())};
  std::map<std::string, size_t> weighted;
  for (size_t at = 0; at < rows.size(); ++at) {
    if (has_weights(rows[at])) weighted.emplace(float_name(rows[at].name), at);
  }
  for (size_t at = 0; at < rows.size() && !weighted.empty(); ++at) {
    Row& row = view.rows[at];
    if (is_conversion(row)) {
      view.conversions.at(served_layer(rows, at, weighted)).push_back(at);
      row.role = RowRole::annotation;
      continue;
    }
    row.name = float_name(row.name);
    row.op = float_op(row.op);
    std::ranges::transform(row.members, row.members.begin(), float_name);
    // The others are weights, scales and zero points.
    row.inputs.resize(std::min<size_t>(row.inputs.size(), 1));
  }
  return view;
}

}  // namespace bench
