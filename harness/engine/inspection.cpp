#include "harness/engine/inspection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "baselines/model/metrics.hpp"
#include "baselines/model/outputs.hpp"
#include "harness/system/clock.hpp"

namespace bench {
namespace {

int64_t count_denormals(std::span<const float> values) {
  constexpr uint32_t kMagnitude = 0x7fffffff;
  constexpr uint32_t kLargestDenormal = 0x007fffff;
  return std::ranges::count_if(values, [](float value) {
    return (std::bit_cast<uint32_t>(value) & kMagnitude) - 1 < kLargestDenormal;
  });
}

// The engine holds integers as floats.
bool has_inexact_integers(const Executor& executor, size_t slot) {
  const Plan& plan = executor.plan();
  return is_integral(plan.value_in(slot).type.data_type) && plan.slots[slot].layout.is_plain() &&
         std::ranges::any_of(executor.content(slot),
                             [](float value) { return std::abs(value) > kExactIntegers; });
}

}  // namespace

std::vector<int64_t> inspect_numbers(Executor& executor, CaseInfo& info) {
  std::vector<int64_t> times;
  bool is_exact = true;
  const Plan& plan = executor.plan();
  for (size_t at = 0; at < plan.steps.size(); ++at) {
    Row& row = info.rows[at];
    row.denormals.weights = row.denormals.inputs = 0;
    for (const size_t slot : plan.steps[at].inputs) {
      // Other types have other bit patterns, and so do the indices of a sparse tensor.
      const bool is_f32 = plan.slots[slot].layout.name.find(':') == std::string::npos;
      if (!is_f32 || plan.value_in(slot).type.storage != StorageType::dense) continue;
      (plan.value_in(slot).is_weight() ? row.denormals.weights : row.denormals.inputs) +=
          count_denormals(executor.content(slot));
    }
    const int64_t start = now_ns();
    executor.run_step(at);
    info.metrics[kFirstIterationMetric] += times.emplace_back(now_ns() - start);
    if (is_exact && std::ranges::any_of(plan.steps[at].outputs, [&](size_t slot) {
          return has_inexact_integers(executor, slot);
        })) {
      is_exact = false;
      info.warnings.push_back(fmt::format(
          "'{}' computes integers beyond {}, which the engine rounds. Times hold; outputs may not.",
          row.name, truncated(kExactIntegers)));
    }
  }
  warn_of_denormals(info);
  const auto is_slow = [](const Row& row) { return is_reference_kernel(row.kernel); };
  if (const auto first = std::ranges::find_if(info.rows, is_slow); first != info.rows.end()) {
    info.warnings.push_back(
        fmt::format("reference kernels, which can be a hundred times slower, run {} of the layers, "
                    "first '{}' ({}).",
                    std::ranges::count_if(info.rows, is_slow), first->name, first->kernel));
  }
  for (const size_t slot : plan.output_slots) {
    info.outputs.push_back(
        sample_output(shape_text(plan.value_in(slot).type.shape), executor.content(slot)));
    if (info.outputs.back().not_finite > 0) {
      info.warnings.push_back(
          fmt::format("'{}' holds values that are not finite; `bench verify` finds the layer.",
                      plan.value_in(slot).name));
    }
  }
  return times;
}

}  // namespace bench
