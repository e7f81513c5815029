#pragma once

#include "harness/cli/command.hpp"

namespace bench {

std::string overview_help(const std::vector<Command>& commands);
// Unless `in_full`, it leaves out the shared flags that few users need.
std::string command_help(const Command& command, bool in_full);

// The manual page, in roff.
std::string man_page(const std::vector<Command>& commands);

}  // namespace bench
