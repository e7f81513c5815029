#pragma once

#include "harness/runtimes/programs/command_run.hpp"
#include "harness/system/command_variables.hpp"

namespace bench {

// For a command in which a program of another harness has just begun. Further ones may follow it.
//
// Its result has a row for each benchmark. With the extra "inspect", a further case follows for
// each that calls a PyTorch model. If the spec explains, the result is the inside of the one
// benchmark of its order.
std::unique_ptr<Worker> benchmarks_worker(WorkerSpec spec, std::shared_ptr<CommandRun> run,
                                          const CommandRun::Caller& first,
                                          std::shared_ptr<SourceSearch> sources);

// Throws WorkerFailure, which quotes the benchmark's fault.
[[noreturn]] void fail_by_benchmark(const WorkerSpec& spec, const BenchmarkRun& run);

}  // namespace bench
