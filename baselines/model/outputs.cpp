#include "baselines/model/outputs.hpp"

#include <fmt/ranges.h>
#include <algorithm>
#include <cmath>

#include "baselines/model/statistics.hpp"

namespace bench {

OutputSample sample_output(std::string shape, std::span<const float> values) {
  return sample_output(std::move(shape), values.size(), [&](size_t at) { return values[at]; });
}

OutputSample sample_output(std::string shape, size_t count,
                           const std::function<float(size_t at)>& value_at) {
  constexpr size_t kMostValues = 1000;
  constexpr size_t kBlocks = 250;
  OutputSample sample{std::move(shape)};
  const size_t kept = std::min(count, kMostValues);
  for (size_t i = 0; i < kept; ++i) sample.values.push_back(value_at(i * count / kept));
  for (size_t block = 0; block < kBlocks; ++block) {
    float least = INFINITY;
    float most = -INFINITY;
    for (size_t at = block * count / kBlocks; at < (block + 1) * count / kBlocks; ++at) {
      if (const float value = value_at(at); std::isfinite(value)) {
        least = std::min(least, value);
        most = std::max(most, value);
      } else {
        ++sample.not_finite;
      }
    }
    if (kept < count) sample.extremes.insert(sample.extremes.end(), {least, most});
  }
  return sample;
}

OutputSample probe_output(std::vector<int64_t> shape, int64_t batch,
                          const std::function<float(size_t at)>& value_at) {
  if (!shape.empty() && shape[0] == batch) shape[0] = 1;
  size_t count = 1;
  for (const int64_t extent : shape) count *= static_cast<size_t>(extent);
  OutputSample sample = sample_output(fmt::format("{}", fmt::join(shape, "x")), count, value_at);
  // Scores have one axis beside the batch, and perhaps some of one element.
  if (count < 2 || shape.size() < 2 || count != static_cast<size_t>(shape[1])) return sample;
  size_t top = 0;
  for (size_t at = 1; at < count; ++at) top = value_at(at) > value_at(top) ? at : top;
  sample.top_class = static_cast<int64_t>(top);
  return sample;
}

double output_difference(const OutputSample& expected, const OutputSample& actual) {
  constexpr double kLargest = 1e30;
  std::array values = {expected.values, actual.values};
  if (expected.extremes.size() == actual.extremes.size()) {
    std::ranges::copy(expected.extremes, std::back_inserter(values[0]));
    std::ranges::copy(actual.extremes, std::back_inserter(values[1]));
  }
  for (size_t at = 0; at < std::min(values[0].size(), values[1].size()); ++at) {
    if (!std::isfinite(values[0][at])) values[0][at] = values[1][at] = 0;
  }
  return std::min(scaled_difference(values[0], values[1]), kLargest);
}

bool outputs_repeat(const std::vector<OutputSample>& first,
                    const std::vector<OutputSample>& second) {
  return std::ranges::equal(first, second, [](const OutputSample& a, const OutputSample& b) {
    return a.shape == b.shape && output_difference(a, b) <= kOutputTolerances[0].value;
  });
}

}  // namespace bench
