#pragma once

#include "harness/runtimes/runtime.hpp"

namespace bench::llama {

Runtime runtime();

}  // namespace bench::llama
