#include "harness/runtimes/onnxruntime/locate.hpp"

#include <unistd.h>

#include "base/error.hpp"
#include "harness/runtimes/libraries.hpp"

namespace bench::ort {
namespace {

namespace fs = std::filesystem;

constexpr const char* kHowToGetOne =
    "Get one with `micromamba create -p ort -c conda-forge 'onnxruntime-cpp=*=*cpu*'` and give "
    "--runtime ort, or "
    "`pip install --upgrade onnxruntime`, or unpack a release of ONNX Runtime and give its folder.";

constexpr const char* kFile = "libonnxruntime.so";

Path library_of_package(const Path& package) {
  Path library = library_under(package, kFile, {"capi"});
  if (library.empty())
    fail(
        "the Python package in '{}' holds no libonnxruntime.so, only its own module, which bench "
        "cannot load. {}",
        package.string(), kHowToGetOne);
  return library;
}

Path library_of_prefix(const Path& prefix, const Strings& variables) {
  if (Path library = library_under(prefix, kFile, {"capi"}); !library.empty()) return library;
  for (const char* python : {"bin/python3", "bin/python"}) {
    if (const Path package = python_package_of(prefix / python, "onnxruntime", variables);
        !package.empty())
      return library_of_package(package);
  }
  fail("'{}' holds no ONNX Runtime, neither as lib/libonnxruntime.so nor for its Python. {}",
       prefix.string(), kHowToGetOne);
}

Path default_library(const Strings& variables) {
  if (Path library = system_library(kFile, variables); !library.empty()) return library;
  const Path package = python_package_of("python3", "onnxruntime", variables);
  if (package.empty())
    fail("found no ONNX Runtime in $BENCH_RUNTIME, the loader's folders or python3's packages. {}",
         kHowToGetOne);
  return library_of_package(package);
}

}  // namespace

Path locate_library(const std::string& given, const Strings& variables) {
  if (given.empty()) return default_library(variables);
  const Path path = given;
  if (is_directory(path)) return library_of_prefix(path, variables);
  if (exists(path) && path.filename().string().find(".so") != std::string::npos)
    return fs::canonical(path);
  const bool may_be_python = exists(path) ? ::access(path.c_str(), X_OK) == 0
                                          : given.starts_with("python") && !path.has_parent_path();
  if (!may_be_python)
    fail("--runtime '{}' is no library, folder or Python program. {}", given, kHowToGetOne);
  const Path package =
      python_package_of(exists(path) ? absolute(path) : path, "onnxruntime", variables);
  if (package.empty()) fail("'{}' cannot import onnxruntime. {}", given, kHowToGetOne);
  return library_of_package(package);
}

}  // namespace bench::ort
