#pragma once

#include <string>
#include <vector>

#include "baselines/store/store.hpp"

namespace bench {

inline constexpr Format kBuildFormat{
    .name = "bench-reference-build", .version = 1, .holds_outside_text = true};
// It lists each file's digest, and the build is named by the digest of this file.
inline constexpr const char* kManifest = "MANIFEST";

// A program with all that it needs to repeat a baseline's measurement.
struct ReferenceBuild {
  Path program{};
  // In the order in which they were loaded.
  std::vector<Path> libraries{};
  // The variables that steered the libraries.
  Strings settings{};
  // The case, as the worker was asked for it.
  Properties config{};
  // The model's file, then its weight files, which lie in or below its folder.
  std::vector<Path> model_files{};
  // Of the user's own program, which runs in this folder below the case's.
  std::vector<std::string> arguments{};
  Path subfolder{};
  // The version of a program's Python; empty if it has none.
  std::string python{};
  // Whether what it runs with is too large to keep, or not known. A checkout stands in.
  bool needs_checkout = false;
};

// Copies into the store those of the files that it lacks, and returns the build's digest. Its
// settings, arguments and commands are kept with placeholders for the values that may be secrets.
std::string keep_build(const Store& store, const Store::Lock& lock, const ReferenceBuild& build);

// The kept copy, with absolute paths. Throws if it is absent, or if any byte is not as it was kept.
ReferenceBuild open_build(const Store& store, const std::string& digest);

// While the result is open, the build is not pruned.
Descriptor hold_build(const Store& store, const std::string& digest);

// A build that was made again from the commit of one that was lost.
struct Substitute {
  std::string digest{};
  // How its libraries and compiler differ from the original's.
  std::vector<std::string> differences{};
  // Whether it is the original itself, under the digest of a new manifest.
  bool is_original = false;
};

void keep_substitute(const Store& store, const Store::Lock& lock, const std::string& original,
                     const Substitute& substitute);

// Gives a build another manifest, and so another digest, which the old one then leads to. The
// caller holds the store's lock.
void replace_manifest(const Store& store, const std::string& digest, const Json& manifest);

// None if the original is there after all.
std::optional<Substitute> substitute_for(const Store& store, const std::string& original);

// Whether the build, or its substitute, is there and whole.
bool is_usable(const Store& store, const std::string& digest);

}  // namespace bench
