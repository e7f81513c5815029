#pragma once

#include "harness/runtimes/programs/harness.hpp"

namespace bench::pytest {

// Runs the tests that use the fixture of pytest-benchmark or of pytest-codspeed, through the
// plug-in bench_worker._pytest, which describes the messages.
HarnessKind harness();

}  // namespace bench::pytest
