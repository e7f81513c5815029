#pragma once

#include "harness/runtimes/worker.hpp"
#include "harness/runtimes/worker_spec.hpp"

namespace bench {

// Runs the user's command, which serves turns or writes a trace.
StartWorker program_workers(const WorkerSpec& spec, double timeout);

// Sets the variables from which the usual libraries take their number of threads. Unless
// `overrides`, the user's own stay.
void limit_threads(int threads, bool overrides, Strings& variables);

// Those of the variables that steer a program's libraries, which are more than the engine's.
Strings program_settings(const Strings& variables);

// Adds what is known of any of the user's commands that ran with these variables, and masks
// what the command reported. Returns its settings with their real values.
Strings describe_command(const WorkerSpec& spec, const Strings& variables, CaseInfo& info);

}  // namespace bench
