#pragma once

#include "harness/runtimes/engine/preparation.hpp"
#include "harness/runtimes/worker.hpp"
#include "harness/runtimes/worker_spec.hpp"
#include "harness/system/program.hpp"

namespace bench {

// What differs between the built-in engine, ONNX Runtime and the user's own program, outside their
// workers.

// Throws if the case names something unknown or cannot fit this machine, and Unsupported if its
// runtime cannot serve it.
void check_case(const CaseSpec& spec, const Registry& registry, const ResourceNeeds& needs,
                const Strings& variables = process_variables());

// Today's code, with these variables.
WorkerSpec current_worker(const CaseSpec& spec, const Strings& variables = process_variables());

// A kept build, with its own settings and none of today's. Input files are the head's, and so are
// the other variables of the user's program.
WorkerSpec reference_worker(const ReferenceBuild& build, const WorkerSpec& head);

// Each worker is a fresh process. One that is silent for `timeout` seconds has hung.
StartWorker workers_of(const WorkerSpec& spec, double timeout);

}  // namespace bench
