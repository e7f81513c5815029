#include "harness/runtimes/engine/onnx_test.hpp"

#include <algorithm>
#include <cmath>

#include "baselines/model/outputs.hpp"
#include "harness/engine/verify.hpp"
#include "harness/runtimes/engine/preparation.hpp"
#include "harness/system/machine.hpp"
#include "networks/import/onnx/importer.hpp"

namespace bench {
namespace {

// ONNX's own tolerance, and an absolute one that follows the size of the values: the order of a
// sum decides the last digits of a result near zero.
constexpr double kRelativeTolerance = 1e-3;
constexpr double kFloorTolerance = 1e-4;

std::vector<onnx_import::Tensor> read_tensors(const Path& set, const char* stem) {
  std::vector<onnx_import::Tensor> tensors;
  for (Path file;
       std::filesystem::exists(file = set / fmt::format("{}_{}.pb", stem, tensors.size()));) {
    tensors.push_back(onnx_import::read_tensor_file(file));
  }
  return tensors;
}

std::vector<float> elements_of(const onnx_import::Tensor& tensor) {
  if (!tensor.type)
    throw Unsupported(fmt::format("an output is of {}, which is unsupported.", tensor.type_name));
  if (tensor.floats)
    return Value{"", {tensor.shape}, ValueRole::constant, tensor.floats}.elements();
  if (std::ssize(tensor.integers) != element_count(tensor.shape))
    fail("the file of an output's values is missing.");
  std::vector<float> elements(tensor.integers.size());
  std::ranges::transform(tensor.integers, elements.begin(),
                         [](int64_t value) { return static_cast<float>(value); });
  return elements;
}

// Empty if they agree.
std::string mismatch(const std::vector<float>& expected, const std::vector<float>& actual,
                     Precision precision) {
  double largest = 0;
  for (const float value : expected)
    largest = std::isfinite(value) ? std::max<double>(largest, std::abs(value)) : largest;
  const double floor = largest * (precision == Precision::f32
                                      ? kFloorTolerance
                                      : kOutputTolerances[static_cast<size_t>(precision)].value);
  for (size_t at = 0; at < expected.size(); ++at) {
    const double right = expected[at];
    const bool close =
        std::isfinite(right) &&
        std::abs(right - actual[at]) <= 1e-7 + floor + (kRelativeTolerance * std::abs(right));
    if (close || right == actual[at] || (std::isnan(right) && std::isnan(actual[at]))) continue;
    return fmt::format("element {} is {}, and should be {}", at, actual[at], expected[at]);
  }
  return {};
}

std::vector<Path> data_sets_in(const Path& folder) {
  std::vector<Path> sets;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().filename().string().starts_with("test_data_set_")) sets.push_back(entry);
  }
  if (sets.empty())
    fail("'{}' has no test_data_set_* folder, so there is nothing to check.", folder.string());
  std::ranges::sort(sets);
  return sets;
}

}  // namespace

std::vector<std::string> run_onnx_test(const Path& folder, const CaseSpec& spec,
                                       const Registry& registry) {
  const onnx_import::Model model = onnx_import::read_model_file(folder / "model.onnx");
  onnx_import::require_known_operators(model);
  for (const onnx_import::ModelInput& input : model.inputs) {
    if (!input.type)
      throw Unsupported(
          fmt::format("input '{}' is of {}, which is unsupported.", input.name, input.type_name));
  }
  std::vector<std::string> mismatches;
  for (const Path& set : data_sets_in(folder)) {
    const Prepared prepared =
        prepare(onnx_import::to_graph(model, {.memory_bytes = this_machine().memory_bytes},
                                      read_tensors(set, "input")),
                spec, registry);
    const std::vector<std::vector<float>> actual = run_for_outputs(prepared);
    const std::vector<onnx_import::Tensor> expected = read_tensors(set, "output");
    if (expected.size() != actual.size())
      fail("'{}' has {} output files, and the model has {} outputs.", set.string(), expected.size(),
           actual.size());
    // Outputs that were computed in float16 have its errors.
    const Precision precision =
        std::max(coarsest_precision(prepared),
                 model.other_floats.contains("FLOAT16") ? Precision::bf16 : Precision::f32);
    for (size_t i = 0; i < actual.size(); ++i) {
      const Shape& shape = prepared.graph.shape_of(prepared.graph.outputs[i]);

      const std::string fault = shape != expected[i].shape
                                    ? fmt::format("the shape is {}, and should be {}",
                                                  shape_text(shape), shape_text(expected[i].shape))
                                    : mismatch(elements_of(expected[i]), actual[i], precision);
      if (!fault.empty())
        mismatches.push_back(fmt::format("{}, output '{}': {}.", set.filename().string(),
                                         model.body.outputs[i], fault));
    }
  }
  return mismatches;
}

}  // namespace bench
