#pragma once

#include "harness/automation/trial.hpp"
#include "harness/system/source_origin.hpp"

namespace bench {

// What would break the push or the first night. Each function returns sentences that say what to
// do about it.

// Models that git will not commit, unless a build makes them, and those that a forge refuses.
std::vector<std::string> faults_of_models(const std::vector<Trial>& trials, bool has_build);

// Of the bench that runners are to fetch and build. `is_this_build` says that it should be this
// one.
std::vector<std::string> faults_of_source(const SourceOrigin& source, bool is_this_build);

// For a runtime that runners are to install.
std::vector<std::string> faults_of_runtime(const Trial& trial);

}  // namespace bench
