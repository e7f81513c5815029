#pragma once

#include "harness/system/process.hpp"

namespace bench {

// Runs a command of the user's that shares the terminal. What it prints goes on to this process's
// standard output and error, line by line and masked.
Exit run_in_view(const std::vector<std::string>& command, const Strings& variables,
                 const Path& folder = {});

}  // namespace bench
