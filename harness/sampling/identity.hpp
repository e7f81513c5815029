#pragma once

#include "harness/runtimes/worker_spec.hpp"
#include "harness/sampling/footprint.hpp"

namespace bench {

// Whether two sides with checkouts of their own are shown to do the very same, so that timing them
// could only find noise. Whatever cannot be shown counts as a change.

// For a model on a runtime, which needs no run: its files, the runtime and the options.
bool have_identical_models(const WorkerSpec& base, const WorkerSpec& head);

// For the user's own code: all that either side read, looked for or listed in its rehearsal.
bool ran_identically(const WorkerSpec& base, const WorkerSpec& head, const Footprints& sides);

// The names of the files, apart from code, that the base read and that the head has otherwise.
std::vector<std::string> changed_data(const Trees& trees, const Accesses& base);

}  // namespace bench
