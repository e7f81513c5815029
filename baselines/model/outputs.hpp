#pragma once

#include <functional>
#include <span>

#include "baselines/model/result.hpp"

namespace bench {

// In place of a shape, for an output that is text. Its values are three bytes of its digest.
inline constexpr const char* kTextOutput = "text";

// Keeps what a comparison needs of an output.
OutputSample sample_output(std::string shape, std::span<const float> values);
OutputSample sample_output(std::string shape, size_t count,
                           const std::function<float(size_t at)>& value_at);

// Keeps the first sample of an output that may begin with the batch.
OutputSample probe_output(std::vector<int64_t> shape, int64_t batch,
                          const std::function<float(size_t at)>& value_at);

// The largest error as a fraction of the largest expected value, where that is finite.
double output_difference(const OutputSample& expected, const OutputSample& actual);

// Whether two runs of one side computed the same.
bool outputs_repeat(const std::vector<OutputSample>& first,
                    const std::vector<OutputSample>& second);

// The largest difference between two sides' outputs that each type allows.
inline constexpr std::array<Named<double>, 4> kOutputTolerances = {
    {{"f32", 1e-3}, {"bf16", 0.1}, {"int8", 0.3}, {"f16", 0.1}}};

}  // namespace bench
