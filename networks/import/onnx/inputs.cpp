#include "networks/import/onnx/inputs.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>

#include "networks/seeding.hpp"

namespace bench::onnx_import {
namespace {

using Symbols = std::map<std::string, int64_t>;

// The open axis that is named so, or else the first. N may count tokens if the first is open too.
size_t batch_axis(const ModelInput& input) {
  if (!input.dimensions) return 0;
  const std::vector<Dimension>& all = *input.dimensions;
  const auto named = std::ranges::find_if(all, [&](const Dimension& dimension) {
    const std::string& symbol = dimension.symbol;
    return symbol.find("batch") != std::string::npos || symbol.find("Batch") != std::string::npos ||
           (symbol == "N" && all[0].extent >= 0);
  });
  return named == all.end() ? 0 : static_cast<size_t>(named - all.begin());
}

// An open axis is a length if it is named so, or if it is not the batch and the input is no image.
bool is_length(const ModelInput& input, size_t axis) {
  if (!input.dimensions) return false;
  const std::string& symbol = (*input.dimensions)[axis].symbol;
  const auto is_in_name = [&](const char* word) { return boost::icontains(symbol, word); };
  return std::ranges::any_of(std::array{"seq", "len", "time", "frame", "token"}, is_in_name) ||
         (axis != batch_axis(input) && input.dimensions->size() < 4);
}

// A symbol that --shape has fixed for one input holds for the others too.
Shape shape_of(const ModelInput& input, std::optional<Shape> requested,
               const ImportOptions& options, Symbols& symbols) {
  const std::optional<int64_t> batch = options.batch;
  if (!input.dimensions && !requested)
    fail("input '{0}' has no shape. Give one: --shape {0}=1x3x224x224.", input.name);
  if (input.dimensions && requested && requested->size() != input.dimensions->size()) {
    fail("input '{}' has {} axes, and --shape gives it {}.", input.name, input.dimensions->size(),
         shape_text(*requested));
  }
  if (requested && batch) (*requested)[batch_axis(input)] = *batch;
  if (!input.dimensions) return requested.value_or(Shape());
  Shape shape;
  for (const auto& [extent, symbol] : *input.dimensions) {
    const bool may_stretch = batch && extent == 1 && input.dimensions->size() > 1;
    if (requested) {
      shape.push_back((*requested)[shape.size()]);
    } else if (extent < 0 && symbols.contains(symbol)) {
      shape.push_back(symbols[symbol]);
    } else if (extent < 0 && options.sequence && is_length(input, shape.size())) {
      shape.push_back(*options.sequence);
    } else if (shape.size() == batch_axis(input) && (extent < 0 || may_stretch)) {
      shape.push_back(batch.value_or(1));
    } else if (extent < 0) {
      fail("axis {} ('{}') of input '{}' is not fixed. Give {}the whole shape: --shape {}=AxBx...",
           shape.size(), symbol, input.name,
           is_length(input, shape.size()) ? "--sequence N, or " : "", input.name);
    } else {
      shape.push_back(extent);
    }
    if (extent < 0 && !symbol.empty()) symbols.emplace(symbol, shape.back());
  }
  return shape;
}

// Ones serve as token ids and as a mask of all tokens, and false masks none.
Content made_up(const ModelInput& input, DataType type) {
  if (!is_integral(type)) return {};
  if (type == DataType::u8 || type == DataType::s8)
    return seeded_labels(input.name, type == DataType::u8 ? 256 : 128);
  if (type == DataType::boolean) return filled_with(0);
  const bool is_rate =
      input.name == "sr" || input.name == "sample_rate" || input.name == "sampling_rate";
  return filled_with(is_rate ? 16'000 : 1);
}

}  // namespace

void add_inputs(const Model& model, Assembly& net, Scope& scope) {
  std::vector<std::optional<Shape>> requests;
  Symbols symbols;
  const std::optional<int64_t> batch = net.options().batch;
  for (const ModelInput& input : model.inputs) {
    if (requests.emplace_back(net.requested_shape(input.name)))
      shape_of(input, requests.back(), net.options(), symbols);
  }
  bool batch_used = false;
  bool sequence_used = false;
  for (size_t at = 0; at < model.inputs.size(); ++at) {
    const ModelInput& input = model.inputs[at];
    if (!input.type) {
      scope[input.name] = Unavailable{
          fmt::format("input '{}' is of {}, which is unsupported", input.name, input.type_name)};
      continue;
    }
    const Shape shape = shape_of(input, requests[at], net.options(), symbols);
    const size_t axis = batch_axis(input);
    batch_used = batch_used || (!shape.empty() && shape[axis] == batch);
    for (size_t each = 0; each < shape.size() && input.dimensions; ++each)
      sequence_used = sequence_used || ((*input.dimensions)[each].extent < 0 &&
                                        shape[each] == net.options().sequence);
    if (shape.size() > 1)
      net.note_batch(shape[axis], input.dimensions && (*input.dimensions)[axis].extent == 1);
    scope[input.name] =
        net.add_input(input.name, {shape, *input.type}, made_up(input, *input.type));
  }
  if (net.options().sequence && !sequence_used)
    fail(
        "the model's inputs have no open axis of length that --sequence could set. Give the whole "
        "shape with --shape.");
  if (batch && !batch_used) {
    fail(
        "the model's inputs have a fixed batch. To try another, give the whole shape with "
        "--shape.");
  }
}

}  // namespace bench::onnx_import
