#pragma once

#include "harness/runtimes/runtime.hpp"

namespace bench::openvino {

Runtime runtime();

}  // namespace bench::openvino
