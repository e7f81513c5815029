#pragma once

#include "harness/runtimes/programs/run_watch.hpp"
#include "harness/runtimes/worker.hpp"
#include "harness/runtimes/worker_spec.hpp"

namespace bench {

// For a command that knows nothing of bench: each iteration is one run of it. `first_run`
// showed that, and was not timed as an iteration.
std::unique_ptr<Worker> whole_command_worker(const WorkerSpec& spec, double timeout,
                                             const RunCost& first_run);

}  // namespace bench
