#include "baselines/model/result.hpp"

#include <fmt/format.h>

namespace bench {

std::string property_text(const Property& property) {
  return std::visit([](const auto& value) { return fmt::format("{}", value); }, property);
}

std::string property_text(const Properties& properties, const std::string& key) {
  const auto found = properties.find(key);
  return found == properties.end() ? "" : property_text(found->second);
}

double property_number(const Properties& properties, const std::string& key) {
  const auto found = properties.find(key);
  const int64_t* number =
      found == properties.end() ? nullptr : std::get_if<int64_t>(&found->second);
  return number == nullptr ? 0 : static_cast<double>(*number);
}

std::string shapes_text(const Row& row) {
  std::string text = row.inputs.empty() ? "" : row.inputs[0].shape;
  if (!row.outputs.empty() && row.outputs[0].shape != text) {
    text += (text.empty() ? "-> " : " -> ") + row.outputs[0].shape;
  }
  return text;
}

std::string input_shapes(const Row& row) {
  std::string text;
  for (const RowTensor& input : row.inputs) text += (text.empty() ? "" : " ") + input.shape;
  return text;
}

void fit_functions_within(double measured_ms, Row& row) {
  double sampled_ms = 0;
  for (const FunctionTime& function : row.functions) sampled_ms += function.ms;
  if (sampled_ms <= measured_ms) return;
  for (FunctionTime& function : row.functions) function.ms *= measured_ms / sampled_ms;
}

void mark_as_variant(Row& row) {
  if (!row.variant_of.empty()) return;
  row.variant_of = row.name;
  row.name += " [" + input_shapes(row) + "]";
}

void warn_of_denormals(CaseInfo& info) {
  const auto affected = std::ranges::find_if(
      info.rows, [](const Row& row) { return row.denormals.weights + row.denormals.inputs > 0; });
  if (affected != info.rows.end())
    info.warnings.push_back(
        fmt::format("denormal numbers, first read by '{}', can make layers several times slower.",
                    affected->name));
}

bool is_reference_kernel(const std::string& kernel) {
  return kernel.starts_with("ref") || kernel.find(":ref") != std::string::npos;
}

std::vector<const Iteration*> Case::iterations() const {
  std::vector<const Iteration*> all;
  for (const Round& round : rounds) {
    for (const Iteration& iteration : round.iterations) all.push_back(&iteration);
  }
  return all;
}

}  // namespace bench
