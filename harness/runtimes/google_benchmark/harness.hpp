#pragma once

#include "harness/runtimes/programs/harness.hpp"

namespace bench::gbench {

// Runs programs that link Google Benchmark 1.6 or later, as they were built.
//
// The library reads every flag from the environment too, and flushes its report before the first
// benchmark and after each. That report goes to a pipe, for each write to which the kernel stops
// the program. So it waits between its benchmarks, and never inside one.
HarnessKind harness();

}  // namespace bench::gbench
