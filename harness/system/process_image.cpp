#include "harness/system/process_image.hpp"

#include <fmt/ranges.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <mutex>

#include "base/digest.hpp"
#include "harness/system/machine.hpp"

namespace bench {
namespace {

std::vector<std::string> words_in(const Path& file) {
  std::vector<std::string> words;
  std::ifstream stream(file);
  for (std::string word; std::getline(stream, word, '\0');) words.push_back(word);
  return words;
}

std::string elf_build_id(const Path& path) {
  constexpr size_t kMostNoteBytes = 1 << 16;
  const Descriptor file = open_for_reading(path);
  const auto read_at = [&](void* to, size_t size, size_t offset) {
    return ::pread(file.get(), to, size, static_cast<off_t>(offset)) == static_cast<ssize_t>(size);
  };
  ElfW(Ehdr) header{};
  if (!read_at(&header, sizeof header, 0) || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
    return {};
  for (size_t at = 0; at < header.e_phnum; ++at) {
    ElfW(Phdr) segment{};
    if (!read_at(&segment, sizeof segment, header.e_phoff + (at * sizeof segment)) ||
        segment.p_type != PT_NOTE)
      continue;
    std::vector<unsigned char> notes(std::min<size_t>(segment.p_filesz, kMostNoteBytes));
    if (!read_at(notes.data(), notes.size(), segment.p_offset)) continue;
    if (std::string id = build_id_in(notes, std::clamp<size_t>(segment.p_align, 4, 8)); !id.empty())
      return id;
  }
  return {};
}

}  // namespace

Strings variables_of(pid_t process) {
  Strings variables;
  for (const std::string& word : words_in(fmt::format("/proc/{}/environ", process)))
    variables.emplace(word.substr(0, word.find('=')), word.substr(word.find('=') + 1));
  return variables;
}

ProcessImage image_of(pid_t process) {
  const Path folder = fmt::format("/proc/{}", process);
  std::error_code gone;
  ProcessImage image{.program = read_symlink(folder / "exe", gone),
                     .arguments = words_in(folder / "cmdline"),
                     .variables = variables_of(process),
                     .folder = read_symlink(folder / "cwd", gone)};
  if (!image.arguments.empty()) image.arguments.erase(image.arguments.begin());
  image.peak_bytes = resident_bytes("VmHWM", folder);
  std::ifstream maps(folder / "maps");
  for (std::string line; std::getline(maps, line);) {
    const Path path = line.substr(std::min(line.find('/'), line.size()));
    const bool is_code = line.find(" r-xp ") < line.find('/') && is_regular_file(path, gone);
    // Later libraries get lower addresses.
    if (is_code && path != image.program && !is_c_library(path) &&
        std::ranges::count(image.libraries, path) == 0)
      image.libraries.insert(image.libraries.begin(), path);
  }
  return image;
}

int64_t resident_code_bytes(pid_t process) {
  std::ifstream lines(fmt::format("/proc/{}/smaps", process));
  int64_t bytes = 0;
  bool is_code = false;
  for (std::string line; std::getline(lines, line);) {
    is_code = is_code || (line.find(" r-xp ") < line.find('/') && line.find('/') < line.size());
    if (is_code && line.starts_with("Rss:")) {
      bytes += 1024 * std::stoll(line.substr(line.find(':') + 1));
      is_code = false;
    }
  }
  return bytes;
}

std::string build_id_of(const Path& file) {
  // Each round asks again, and a file without a build id may be large.
  static std::map<std::pair<Path, std::filesystem::file_time_type>, std::string> known;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  std::string& id = known[{file, last_write_time(file)}];
  if (id.empty()) id = elf_build_id(file);
  if (id.empty()) id = digest_of_file(file);
  return id;
}

std::string build_id_in(std::span<const unsigned char> notes, size_t alignment) {
  const auto padded = [&](size_t size) { return (size + alignment - 1) / alignment * alignment; };
  for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= notes.size();) {
    ElfW(Nhdr) note{};
    std::memcpy(&note, &notes[at], sizeof note);
    const size_t content = padded(at + sizeof note + note.n_namesz);
    if (content + note.n_descsz > notes.size()) break;
    if (note.n_type == NT_GNU_BUILD_ID)
      return fmt::format("{:02x}", fmt::join(notes.subspan(content, note.n_descsz), ""));
    at = padded(content + note.n_descsz);
  }
  return {};
}

bool is_c_library(const Path& path) {
  const auto begins = [name = path.filename().string()](const char* prefix) {
    return name.starts_with(prefix);
  };
  return path.parent_path().filename() == "gconv" ||
         std::ranges::any_of(std::array{"ld-", "linux-", "libc.so", "libc-2.", "libm.so", "libm-2.",
                                        "libmvec", "libdl.so", "libdl-2.", "libpthread", "librt.so",
                                        "librt-2.", "libutil.so", "libresolv", "libnss_"},
                             begins);
}

}  // namespace bench
