#pragma once

#include "harness/runtimes/runtime.hpp"

// For the runtimes that are shared libraries of the user's choice.
namespace bench {

// The real path of the library whose name begins with `file`, in one of the prefix's usual folders
// or in `more_folders`; empty if there is none.
Path library_under(const Path& prefix, std::string_view file,
                   std::vector<std::string> more_folders = {});

// The same, where the loader would look under these variables.
Path system_library(std::string_view file, const Strings& variables);

// The folder of a package, found without the cost of importing it; empty if that Python has none.
Path python_package_of(const std::string& python, std::string_view name, const Strings& variables);

// For Runtime::configure. The runtime may bring its own copies of libraries that bench has loaded
// already, such as a newer C++ library. Its workers must start with those.
void preload_own_libraries(const CaseSpec& spec, WorkerSpec& worker);

// For Runtime::configure_reference: turns the paths of libraries in the case to the kept ones.
void use_kept_libraries(const ReferenceBuild& build, const WorkerSpec& head, WorkerSpec& worker);

// What a side's first worker found out at some cost. It is in that one's greeting, and in the
// requests to the later ones.
std::string remembered(const Json& request, Json& greeting,
                       const std::function<std::string()>& find);

// For Runtime::start. Each worker is a bench with a scratch folder, and can use remembered().
StartWorker remembering_workers(const WorkerSpec& spec, double timeout);

}  // namespace bench
