#pragma once

#include "harness/cli/command.hpp"

namespace bench {

std::string overview_help(const std::vector<Command>& commands);
std::string command_help(const Command& command);

// The manual page, in roff.
std::string man_page(const std::vector<Command>& commands);

}  // namespace bench
