#pragma once

#include <sys/types.h>

#include <span>

#include "base/files.hpp"
#include "baselines/model/result.hpp"

namespace bench {

// What another process really runs with.
struct ProcessImage {
  Path program{};
  // Without the program's name.
  std::vector<std::string> arguments{};
  // As they were when it began.
  Strings variables{};
  Path folder{};
  // Apart from the C library's own, in about the order in which they were loaded.
  std::vector<Path> libraries{};
  int64_t peak_bytes = 0;
};

ProcessImage image_of(pid_t process);
Strings variables_of(pid_t process);

// How much of the machine code in its files is in its memory. That depends on how the page cache
// holds each file, so it may differ threefold between two copies of one library.
int64_t resident_code_bytes(pid_t process);

// What tells this file from another version of it: its ELF build id, or else its digest.
std::string build_id_of(const Path& file);

// The build id among the notes of an ELF segment; empty if there is none.
std::string build_id_in(std::span<const unsigned char> notes, size_t alignment);

// These belong with the system's loader, so a reference build cannot bring its own.
bool is_c_library(const Path& path);

}  // namespace bench
