#pragma once

#include "harness/runtimes/runtime.hpp"

namespace bench {

// The user's own command.
Runtime program_runtime();

}  // namespace bench
