#pragma once

#include "base/files.hpp"
#include "baselines/model/result.hpp"
#include "harness/runtimes/llama_cpp/adapter/adapter.hpp"

namespace bench::llama {

inline constexpr const char* kLibraryName = "llama.cpp";

// For Runtime::locate. `given` may be an install prefix, a build folder or the library in one.
Path locate_library(const std::string& given, const Strings& variables);

// Where its backends lie. An install with GGML_BACKEND_DL has them among the programs, or in the
// folder that GGML_BACKEND_DIR named.
Path backend_folder(const Path& library);

// Loads the library for the life of the process. The adapter for its headers comes from the user's
// cache, where it is first compiled. A reference build has loaded its own already.
const Adapter& load_adapter(const Path& library);

}  // namespace bench::llama
