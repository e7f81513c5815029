#pragma once

#include "harness/cases/case_spec.hpp"
#include "harness/runtimes/worker.hpp"
#include "harness/runtimes/worker_spec.hpp"

namespace bench {

// Runs the user's command, in whichever way it turns out to be measurable.
StartWorker program_workers(const WorkerSpec& spec, double timeout);

// Gives the worker the cores of --threads, and sets the variables from which the usual libraries
// take their number of threads. Without that flag the user's own stay, and the rest are open.
void configure_threads(const CaseSpec& spec, WorkerSpec& worker);

// Those of the variables that steer a program's libraries, which are more than the engine's.
Strings program_settings(const Strings& variables);

// Adds what is known of any of the user's commands that ran with these variables, and masks
// what the command reported. Returns its settings with their real values.
Strings describe_command(const WorkerSpec& spec, const Strings& variables, CaseInfo& info);

}  // namespace bench
