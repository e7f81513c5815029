#pragma once

#include "baselines/store/store.hpp"
#include "harness/gate/jobs.hpp"

namespace bench {

// Gives each of a suite's jobs that has no baseline that of the case whose place it took, as git
// tells from the suite of the last recorded commit that lacked it.
void follow_renames(const Store& store, const Path& suite, std::vector<Job>& jobs);

}  // namespace bench
