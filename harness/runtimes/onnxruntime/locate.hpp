#pragma once

#include "base/files.hpp"
#include "baselines/model/result.hpp"

namespace bench::ort {

// For Runtime::locate. `given` may be the library itself, an install prefix or a Python program.
// Without one it tries the loader's folders and python3, as these variables have them.
Path locate_library(const std::string& given, const Strings& variables);

}  // namespace bench::ort
