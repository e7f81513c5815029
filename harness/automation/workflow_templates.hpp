#pragma once

#include <map>
#include <string>

namespace bench {

// The files of ci/workflows by name, which the build compiles into the program.
std::map<std::string, std::string> workflow_templates();

}  // namespace bench
