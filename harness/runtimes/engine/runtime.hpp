#pragma once

#include "harness/runtimes/runtime.hpp"

namespace bench {

// bench's own engine of oneDNN and Eigen kernels.
Runtime engine_runtime();

}  // namespace bench
