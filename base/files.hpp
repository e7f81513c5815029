#pragma once

#include <csignal>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace bench {

using Path = std::filesystem::path;

// Owns a file descriptor; negative means none.
class Descriptor {
 public:
  explicit Descriptor(int descriptor = -1) : descriptor_(descriptor) {}
  Descriptor(Descriptor&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  int get() const { return descriptor_; }

 private:
  int descriptor_;
};

// $TMPDIR, or else /tmp.
Path temporary_folder();

// Removes a newly made folder, with all in it, on destruction.
class ScratchFolder {
 public:
  // The folder's path is `prefix` plus random letters.
  explicit ScratchFolder(const Path& prefix = temporary_folder() / "bench-");
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const Path& path() const { return path_; }

 private:
  Path path_;
};

// While one lives, the signals that would end the process wait, so that no half-made file stays
// behind.
class DeferredSignals {
 public:
  DeferredSignals();
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;
  ~DeferredSignals();

 private:
  sigset_t before_{};
};

// Part of the name of every file that is still being written.
inline constexpr std::string_view kPartialMark = ".partial-";

Descriptor open_for_reading(const Path& path);

// Reads up to `size` bytes; 0 means the end. `path` is for the error message.
size_t read_some(int descriptor, char* buffer, size_t size, const Path& path);

std::string read_file(const Path& path);

// False if either is no regular file.
bool have_same_bytes(const Path& a, const Path& b);

// Returns false, with errno set, if not all of it could be written.
bool write_all(int descriptor, std::string_view content);

// Leaves either the old content or all of the new, whatever interrupts it. A device or a pipe
// cannot be replaced and is written to directly.
void write_file(const Path& path, std::string_view content);

// Throws what write_file would throw for a bad path, and changes nothing.
void require_writable(const Path& path);

void make_folders(const Path& path);

// Whether it is the folder or lies below it. Both must be canonical.
bool is_inside(const Path& path, const Path& folder);

}  // namespace bench
