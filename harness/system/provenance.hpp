#pragma once

#include <chrono>
#include <string>

#include "base/files.hpp"
#include "baselines/model/result.hpp"

namespace bench {

// "2026-01-31T23:59:59Z", for now or for so much later.
std::string utc_now(std::chrono::seconds later = {});

// The commit that is checked out in the folder, by default this one; empty outside a git
// repository.
std::string current_commit(const Path& folder = {});

// $BENCH_RUN_ID, or what a CI system calls the run that this job belongs to; empty if neither is
// set.
std::string current_run();

// Adds the date and the commit.
void stamp(Environment& environment);

}  // namespace bench
