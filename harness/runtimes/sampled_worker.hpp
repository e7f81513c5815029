#pragma once

#include "harness/runtimes/worker.hpp"
#include "harness/runtimes/worker_spec.hpp"

namespace bench {

// Workers whose rows come back with their functions and events. Sampling disturbs them, so their
// times are fit for no verdict. `iteration_ms` is roughly how long an iteration takes.
// Only that share of the iterations is kept.
StartWorker sampled_workers(WorkerSpec spec, double timeout, double iteration_ms,
                            double slowest_share = 1);

}  // namespace bench
