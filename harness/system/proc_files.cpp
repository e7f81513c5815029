#include "harness/system/proc_files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <string_view>

namespace bench {

NumberedEntries::NumberedEntries(const char* folder)
    : folder_(::open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {}

std::optional<int> NumberedEntries::next() {
  for (;;) {
    if (at_ == size_) {
      at_ = 0;
      size_ = static_cast<size_t>(
          std::max(::syscall(SYS_getdents64, folder_.get(), block_.data(), block_.size()), 0L));
      if (size_ == 0) return std::nullopt;
    }
    const std::string_view name = &block_[at_ + offsetof(dirent64, d_name)];
    uint16_t length = 0;
    std::memcpy(&length, &block_[at_ + offsetof(dirent64, d_reclen)], sizeof length);
    at_ += length;
    if (int number = 0; std::from_chars(name.begin(), name.end(), number).ec == std::errc())
      return number;
  }
}

pid_t parent_of(pid_t process) {
  std::array<char, 256> text{};
  fmt::format_to_n(text.data(), text.size() - 1, "/proc/{}/stat", process);
  const Descriptor file(::open(text.data(), O_RDONLY | O_CLOEXEC));
  const std::string_view status(text.data(), static_cast<size_t>(std::max<ssize_t>(
                                                 ::read(file.get(), text.data(), text.size()), 0)));
  // It reads "PID (NAME) STATE PARENT", and the name may hold anything.
  const size_t name_end = status.rfind(')');
  pid_t parent = 0;
  if (name_end != std::string_view::npos && name_end + 4 < status.size())
    std::from_chars(status.begin() + name_end + 4, status.end(), parent);
  return parent;
}

}  // namespace bench
