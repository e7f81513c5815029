#pragma once

#include "harness/runtimes/worker.hpp"
#include "harness/system/process.hpp"

namespace bench::gbench {

// Sends the report to `file`, unless the user has a use for that variable or writes it as a trace.
void redirect_report(const Path& file, Launch& launch);

// For a command that is known to use the library.
void give_order(const BenchmarkOrder& order, Launch& launch);

// The second benchmark of a name is "NAME #2".
std::string numbered(const std::string& name, size_t count);

}  // namespace bench::gbench
