#include "base/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <random>

#include <fstream>
#include "base/error.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail_to_write(const Path& path, int error_number) {
  std::string_view remedy = "Choose another path.";
  if (error_number == ENOENT) remedy = "Create its folder first.";
  if (error_number == ENOSPC || error_number == EDQUOT || error_number == EFBIG) {
    remedy = "Free some space and try again; nothing was overwritten.";
  }
  fail("cannot write '{}': {}. {}", path.string(), system_message(error_number), remedy);
}

// /dev/stdout may lead to a regular file, which the shell has open and a rename would orphan.
bool is_stream(const Path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored) || path == "/dev/stdout" || path == "/dev/stderr" ||
         path.parent_path() == "/dev/fd";
}

// A new file beside its destination, removed unless it is committed.
class PartialFile {
 public:
  explicit PartialFile(const Path& path) : shown_(path) {
    std::error_code error;
    if (fs::is_directory(path, error) || !path.has_filename()) fail_to_write(path, EISDIR);
    target_ = fs::is_symlink(path, error) ? fs::weakly_canonical(path, error) : path;
    struct stat old = {};
    const bool replaces = ::stat(target_.c_str(), &old) == 0;
    if (replaces ? ::access(target_.c_str(), W_OK) != 0 : errno != ENOENT) {
      fail_to_write(path, errno);
    }
    partial_ =
        target_.parent_path() / fmt::format("{}{:08x}", kPartialMark, std::random_device()());
    file_ = Descriptor(::open(partial_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (file_.get() < 0) fail_to_write(path, errno);
    if (replaces) ::fchmod(file_.get(), old.st_mode & 0777);
  }
  PartialFile(const PartialFile&) = delete;
  PartialFile& operator=(const PartialFile&) = delete;
  ~PartialFile() { ::unlink(partial_.c_str()); }

  void commit(std::string_view content) {
    if (!write_all(file_.get(), content) || ::fsync(file_.get()) != 0 ||
        ::rename(partial_.c_str(), target_.c_str()) != 0) {
      fail_to_write(shown_, errno);
    }
  }

 private:
  DeferredSignals deferred_;
  Path shown_;
  Path target_;
  Path partial_;
  Descriptor file_;
};

}  // namespace

Descriptor::~Descriptor() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

ScratchFolder::ScratchFolder(const Path& prefix) {
  std::string name = prefix.string() + "XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) fail_to_write(prefix.parent_path(), errno);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

DeferredSignals::DeferredSignals() {
  sigset_t ending{};
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) ::sigaddset(&ending, number);
  ::pthread_sigmask(SIG_BLOCK, &ending, &before_);
}

DeferredSignals::~DeferredSignals() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

Path temporary_folder() {
  std::error_code error;
  Path folder = std::filesystem::temp_directory_path(error);
  if (error) fail("TMPDIR names no usable folder: {}. Make it, or unset TMPDIR.", error.message());
  return folder;
}

Descriptor open_for_reading(const Path& path) {
  Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.get() < 0) fail("cannot read '{}': {}.", path.string(), system_message(errno));
  return file;
}

size_t read_some(int descriptor, char* buffer, size_t size, const Path& path) {
  while (true) {
    const ssize_t count = ::read(descriptor, buffer, size);
    if (count >= 0) return static_cast<size_t>(count);
    if (errno != EINTR) fail("cannot read '{}': {}.", path.string(), system_message(errno));
  }
}

std::string read_file(const Path& path) {
  const Descriptor file = open_for_reading(path);
  std::string content;
  std::array<char, 1 << 16> buffer{};
  while (const size_t count = read_some(file.get(), buffer.data(), buffer.size(), path)) {
    content.append(buffer.data(), count);
  }
  return content;
}

bool write_all(int descriptor, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = ::write(descriptor, content.data(), content.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) content.remove_prefix(static_cast<size_t>(written));
  }
  return true;
}

void write_file(const Path& path, std::string_view content) {
  if (is_stream(path)) {
    const Descriptor stream(::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
    if (stream.get() < 0 || !write_all(stream.get(), content)) fail_to_write(path, errno);
    return;
  }
  PartialFile(path).commit(content);
}

void require_writable(const Path& path) {
  if (is_stream(path)) return;
  const PartialFile trial(path);
}

void make_folders(const Path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) fail_to_write(path, error.value());
}

bool have_same_bytes(const Path& a, const Path& b) {
  constexpr std::streamsize kBlock = 1 << 16;
  if (!is_regular_file(a) || !is_regular_file(b) || file_size(a) != file_size(b)) return false;
  if (equivalent(a, b)) return true;
  std::array<std::ifstream, 2> files = {std::ifstream(a), std::ifstream(b)};
  std::array<std::string, 2> blocks = {std::string(kBlock, ' '), std::string(kBlock, ' ')};
  while (files[0] && files[1] && blocks[0] == blocks[1]) {
    for (const size_t at : {0U, 1U}) files.at(at).read(blocks.at(at).data(), kBlock);
  }
  return files[0].eof() && files[1].eof() && blocks[0] == blocks[1];
}

bool is_inside(const Path& path, const Path& folder) {
  const Path relative = path.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

}  // namespace bench
