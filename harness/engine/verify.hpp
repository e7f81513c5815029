#pragma once

#include <string>
#include <vector>

#include "harness/engine/prepared.hpp"

namespace bench {

// The largest difference allowed in a layer's output, as a fraction of its largest value. By
// Precision.
inline constexpr std::array<double, 3> kLayerTolerances = {1e-4, 2e-2, 8e-2};

// A gradient sums over the whole batch, mostly terms that cancel.
inline constexpr double kGradientTolerance = 1e-3;

struct LayerCheck {
  std::string name;
  std::string op;
  std::string kernel;
  double tolerance = 0;
  // On the scale of the tolerance; infinite if a value is not finite.
  double error = 0;

  bool passed() const { return error <= tolerance; }
};

// Runs the real plan and checks each layer against the reference kernel. The reference is given
// the values that earlier layers produced, as copied when they were produced. So a wrong layer does
// not spread blame, while a bad reorder or a buffer reused too early shows at the layer it harms.
std::vector<LayerCheck> verify_case(const Prepared& prepared);

// The outputs of a fused or narrower plan against those of unfused f32. A fused layer's reference
// has the folded weights too, and cannot show a wrong fold.
LayerCheck verify_outputs(const Prepared& expected, const Prepared& actual);

// Row-major, after one iteration.
std::vector<std::vector<float>> run_for_outputs(const Prepared& prepared);

// That of the case, or int8 if the model has quantised layers of its own.
Precision coarsest_precision(const Prepared& prepared);

}  // namespace bench
