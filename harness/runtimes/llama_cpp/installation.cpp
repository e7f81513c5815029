#include "harness/runtimes/llama_cpp/installation.hpp"

#include <dlfcn.h>

#include "base/digest.hpp"
#include "base/parsing.hpp"
#include "baselines/store/store.hpp"
#include "harness/runtimes/libraries.hpp"
#include "harness/runtimes/llama_cpp/adapter_source.hpp"
#include "harness/system/cache.hpp"
#include "harness/system/program.hpp"

namespace bench::llama {
namespace {

constexpr std::string_view kFile = "libllama.so";
constexpr const char* kEntry = "bench_llama_adapter";
constexpr const char* kHowToGetOne =
    "Get one with `micromamba create -p llama -c conda-forge 'llama.cpp=*=cpu*'` and give "
    "--runtime "
    "llama, or build its source with -DBUILD_SHARED_LIBS=ON and give the build folder.";

struct Installation {
  std::vector<Path> include_folders{};
  std::string version = "of unknown build";
};

// What follows `key` on its line, up to `end`; empty if the file has no such line.
std::string value_in(const Path& file, std::string_view key, char end = '\n') {
  const std::string text = is_regular_file(file) ? read_file(file) : "";
  const size_t at = text.find(key);
  return at == std::string::npos
             ? ""
             : text.substr(at + key.size(), text.find(end, at + key.size()) - at - key.size());
}

std::vector<Path> headers_in(const Installation& found) {
  std::vector<Path> headers;
  for (const Path& folder : found.include_folders) {
    for (const Path& file : entries_of(folder)) {
      const std::string name = file.filename();
      if (name == "llama.h" || (name.starts_with("gg") && name.ends_with(".h")))
        headers.push_back(file);
    }
  }
  return headers;
}

// Two build folders of one checkout share its headers, which then fit only one of them.
Installation build_folder_of(const Path& library, const Path& source) {
  const Path build = library.parent_path().parent_path();
  Installation found{{source / "include", source / "ggml/include"}};
  if (!exists(source / "include/llama.h"))
    fail("the build folder '{}' was made from '{}', which no longer holds llama.cpp's headers. {}",
         build.string(), source.string(), kHowToGetOne);
  for (const Path& header : {source / "include/llama.h", source / "ggml/include/ggml.h"}) {
    if (last_write_time(header) > last_write_time(library))
      fail(
          "'{}' has changed since '{}' was built, so it may not describe that build. Build it "
          "again, or give each build a checkout of its own, as with `git worktree add`.",
          header.string(), build.string());
  }
  if (std::string number = value_in(build / "llama-config.cmake", "LLAMA_BUILD_NUMBER ", ')');
      !number.empty())
    found.version = number;
  return found;
}

Installation installation_of(const Path& library) {
  const Path folder = library.parent_path();
  if (const std::string source =
          value_in(folder.parent_path() / "CMakeCache.txt", "llama.cpp_SOURCE_DIR:STATIC=");
      !source.empty())
    return build_folder_of(library, source);
  for (const Path& prefix : {folder.parent_path(), folder.parent_path().parent_path()}) {
    if (!exists(prefix / "include/llama.h")) continue;
    Installation found{{prefix / "include"}};
    if (std::string number =
            value_in(folder / "cmake/llama/llama-config.cmake", "LLAMA_BUILD_NUMBER ", ')');
        !number.empty())
      found.version = number;
    // conda-forge builds from an archive, which does not know its number.
    for (const Path& record :
         exists(prefix / "conda-meta") ? entries_of(prefix / "conda-meta") : std::vector<Path>()) {
      const std::vector<std::string> parts = split(record.filename().string(), '-');
      if (parts.size() == 3 && parts[0] == kLibraryName) found.version = parts[1];
    }
    return found;
  }
  fail(
      "'{}' comes without its headers, which bench needs since llama.cpp's API changes from build "
      "to build. {}",
      library.string(), kHowToGetOne);
}

void compile_adapter(const Installation& found, const Path& target) {
  const ScratchFolder scratch(target.parent_path() / kPartialMark);
  for (const auto& [name, text] : adapter_source()) write_file(scratch.path() / name, text);
  Strings variables = process_variables();
  // The compiler is not meant to start with the runtime's libraries.
  variables.erase("LD_PRELOAD");
  const std::string compiler = variables["CXX"].empty() ? "c++" : variables["CXX"];
  // The shell splits a $CXX such as "ccache g++".
  std::vector<std::string> command = {"sh",
                                      "-c",
                                      compiler + " \"$@\"",
                                      "sh",
                                      "-std=c++20",
                                      "-O1",
                                      "-shared",
                                      "-fPIC",
                                      "-w",
                                      "-Wl,--build-id",
                                      "-Wl,--as-needed",
                                      "-DBENCH_LLAMA_VERSION=\"" + found.version + '"',
                                      "adapter.cpp",
                                      "-o",
                                      "adapter.so"};
  for (const Path& folder : found.include_folders) command.push_back("-I" + folder.string());
  const Capture printed;
  const Exit exit = Process({.command = command,
                             .variables = variables,
                             .descriptors = {{1, printed.descriptor()}, {2, printed.descriptor()}},
                             .folder = scratch.path()})
                        .wait(INFINITY)
                        .value_or(Exit{1});
  constexpr int kNotFound = 127;
  if (exit.code == kNotFound)
    fail(
        "bench compiles a small adapter for each build of llama.cpp, and found no compiler `{}`. "
        "Install g++ or clang++, or name yours in $CXX.",
        compiler);
  if (!exit.succeeded())
    fail(
        "bench's adapter does not compile against llama.cpp {}. Either its API has moved (builds "
        "5649 to 9222 are known to work), or `{}` lacks C++20.{}",
        found.version, compiler, printed.tail());
  write_file(Path(target).concat(".sha256"), digest_of_file(scratch.path() / "adapter.so"));
  rename(scratch.path() / "adapter.so", target);
}

Path adapter_for(const Path& library) {
  const Installation found = installation_of(library);
  std::string key = found.version + digest_of_files(headers_in(found));
  for (const auto& entry : adapter_source()) key += entry.second;
  const Path folder = private_cache("adapters") / digest_of_text(key).substr(0, 16);
  Path adapter = folder / "libbench_llama_adapter.so";
  make_folders(folder);
  // A cache may come back cut off, and loading such a library crashes.
  const Path digest = Path(adapter).concat(".sha256");
  if (!exists(adapter) || !exists(digest) || read_file(digest) != digest_of_file(adapter))
    compile_adapter(found, adapter);
  return adapter;
}

}  // namespace

Path locate_library(const std::string& given, const Strings& variables) {
  const Path path = given;
  Path library = given.empty() ? system_library(kFile, variables)
                               : library_under(path, kFile, {"bin", "build/bin"});
  if (is_regular_file(path) && path.filename().string().starts_with(kFile))
    library = canonical(path);
  if (library.empty())
    fail("found no {} in {}. {}", kFile,
         given.empty() ? "$BENCH_LLAMA_CPP or the loader's folders" : "'" + given + "'",
         kHowToGetOne);
  installation_of(library);
  return library;
}

Path backend_folder(const Path& library) {
  Path own = library.parent_path();
  const Path chosen =
      value_in(own / "cmake/ggml/ggml-config.cmake", "set(GGML_BACKEND_DIR \"", '"');
  for (const Path& prefix : {own.parent_path(), own.parent_path().parent_path()}) {
    for (const Path& folder : {own, prefix / chosen, prefix / "bin"}) {
      if (std::ranges::any_of(entries_of(folder), [](const Path& file) {
            return file.filename().string().starts_with("libggml-cpu");
          }))
        return folder;
    }
  }
  return own;
}

const Adapter& load_adapter(const Path& library) {
  // The adapter is linked to nothing, and finds its functions among those that are loaded.
  if (::dlopen(library.c_str(), RTLD_NOW | RTLD_GLOBAL) == nullptr)
    fail("cannot load llama.cpp: {}.", ::dlerror());
  void* entry = ::dlsym(RTLD_DEFAULT, kEntry);
  if (entry == nullptr) {
    void* const adapter = ::dlopen(adapter_for(library).c_str(), RTLD_NOW);
    if (adapter == nullptr)
      fail("'{}' does not fit the headers that came with it: {}.", library.string(), ::dlerror());
    entry = ::dlsym(adapter, kEntry);
  }
  return *reinterpret_cast<decltype(&bench_llama_adapter)>(entry)();
}

}  // namespace bench::llama
