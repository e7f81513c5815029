#pragma once

#include "harness/runtimes/runtime.hpp"

namespace bench::ort {

// A model on the ONNX Runtime library that the user names.
Runtime runtime();

}  // namespace bench::ort
