#pragma once

#include <sys/types.h>

#include <array>
#include <cstddef>
#include <optional>

#include "base/files.hpp"

// Reads /proc without allocating, so that a fork of a process with threads may.
namespace bench {

// The entries of a folder whose names are numbers, such as processes or descriptors.
class NumberedEntries {
 public:
  explicit NumberedEntries(const char* folder);

  // None at the end, and if the folder cannot be read.
  std::optional<int> next();
  int descriptor() const { return folder_.get(); }

 private:
  Descriptor folder_;
  alignas(8) std::array<char, 4096> block_{};
  size_t at_ = 0;
  size_t size_ = 0;
};

// 0 if the process is gone.
pid_t parent_of(pid_t process);

}  // namespace bench
