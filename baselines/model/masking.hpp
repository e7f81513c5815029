#pragma once

#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/mask.hpp"
#include "baselines/model/result.hpp"

namespace bench {

// The options of a case, with placeholders in its shell commands.
Properties with_storable_commands(Properties options);

// A program's arguments with a placeholder for each value that may be a secret, since a script can
// take one from anywhere. Options, plain values, ordinary words, the files in `folder` and what
// `command` spells out stay.
std::vector<std::string> arguments_to_keep(std::vector<std::string> arguments,
                                           const std::string& command, const Path& folder,
                                           const Mask& mask);

// Their values, by the names that the placeholders have where no variable is known: ARGUMENT_LOGIN
// for that of --login, and ARGUMENT_2 for a second argument that follows no option.
TypedValues argument_values(const std::vector<std::string>& arguments);
std::optional<std::string> argument_value(const std::vector<std::string>& arguments,
                                          const std::string& name);

// Masks the names and the warnings, for a case whose rows a program or a command line named.
void mask_names(CaseInfo& info, const Mask& mask);

}  // namespace bench
