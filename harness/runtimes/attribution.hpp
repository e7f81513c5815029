#pragma once

#include "harness/runtimes/worker.hpp"
#include "harness/system/perf_events.hpp"
#include "harness/system/symbols.hpp"

namespace bench {

// Gives each layer the functions, stacks and events of the samples that fall in it. Native time
// goes to the Python call that it ran under, and the interpreter's own to that call itself.
void attribute_samples(std::vector<PerfSample> native, const std::map<uint64_t, CodeName>& names,
                       std::vector<PythonSample> python, Case& result);

}  // namespace bench
