#pragma once

#include "harness/runtimes/programs/harness.hpp"
#include "harness/runtimes/runtime.hpp"
#include "harness/system/program.hpp"

namespace bench {

const std::vector<Runtime>& runtimes();
// The user's command turns out to be a suite of one of these only as it runs.
const std::vector<HarnessKind>& harnesses();
const Runtime& runtime_of(const CaseSpec& spec);

// By the ending of its name: the engine if that reads such a file, else another, or null.
const Runtime* runtime_reading(const Path& model);

// "--backend onnxruntime": the flags of the runtimes that take the option.
std::string flags_needed_for(std::string_view option);

// Throws if it asks for more threads than this process may use.
void require_cores(const CaseSpec& spec);

// Throws Unsupported if the case has an option that its runtime does not take.
void require_own_options(const CaseSpec& spec);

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
