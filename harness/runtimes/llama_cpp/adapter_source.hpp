#pragma once

#include <map>
#include <string>

namespace bench::llama {

// The files of adapter/ by name, which the build compiles into the program as text.
std::map<std::string, std::string> adapter_source();

}  // namespace bench::llama
