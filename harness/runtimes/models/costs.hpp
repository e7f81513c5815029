#pragma once

#include "baselines/model/result.hpp"

namespace bench::models {

// What one call asks of the machine, going by its operator's name in ONNX Runtime, OpenVINO or
// PyTorch, and by its tensors. Arithmetic is counted only for convolutions and products of
// matrices, and an operator that is not known has no cost. Where `are_weights` is too short, the
// weights are those that such an operator has.
RowCost cost_of(const Row& row, const std::vector<bool>& are_weights = {});

}  // namespace bench::models
