#pragma once

#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/variables.hpp"
#include "baselines/model/result.hpp"

namespace bench {

std::string program_version();
Path program_path();

// The shared libraries in this process now, in load order, apart from the C library's own. Each
// has the file name that it was asked for by, in its folder's real path.
std::vector<Path> loaded_libraries();

// Those of the variables that steer the kernel libraries, OpenMP or the allocator.
Strings steering_settings(Strings variables);

// The machine, this build, its libraries and its settings. The backend adds its own facts.
Environment describe_environment();

// From now on that leaves out the files without a build id, which it would have to read whole.
void describe_briefly();

// Only the facts that make the kind of machine.
Environment machine_environment();

}  // namespace bench
