#pragma once

#include <map>
#include <string>

namespace bench {

// ci/packaging/bench.1.in by its name, which the build compiles into the program.
std::map<std::string, std::string> man_page_frame();

}  // namespace bench
