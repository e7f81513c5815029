#pragma once

#include "harness/cases/case_spec.hpp"
#include "harness/engine/executor.hpp"

namespace bench {

// A model gets the inputs that the other runtimes give it, and a built-in network keeps its own.
// Call it when the timing is done.
std::vector<Probe> probe_engine(Executor& executor, const CaseSpec& spec, int64_t batch);

}  // namespace bench
