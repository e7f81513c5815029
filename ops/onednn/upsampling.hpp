#pragma once

#include <functional>

#include "ops/onednn/recipes.hpp"

namespace bench::onednn {

// A deconvolution whose windows lie side by side is a pointwise convolution with a filter for each
// tap, and a copy that deals its outputs out. oneDNN's own kernel takes several times as long.
// Null for any other deconvolution, and without oneDNN's BRGEMM kernels, which keep channels last.
std::unique_ptr<Kernel> upsampling_kernel(
    const Request& request, const Deconvolution& op,
    const std::function<MaybeRecipe(const Problem& problem)>& recipe_for);

}  // namespace bench::onednn
