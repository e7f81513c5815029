#include "harness/system/trees.hpp"

#include <fmt/ranges.h>
#include <sys/stat.h>

#include <fstream>

#include "base/parsing.hpp"
#include "harness/system/process.hpp"
#include "harness/system/program.hpp"

namespace bench {
namespace {

constexpr const char* kBuildBegan = "bench-build-began";
constexpr const char* kBuildEnded = "bench-build-ended";

std::optional<Path> ask_git_for(const char* place, const Path& folder) {
  return output_of({"git", "rev-parse", place}, process_variables(), folder);
}

// The path may follow something else, as in "-I/src" or "file:///src".
std::string redirected_word(const Trees& trees, const std::string& word) {
  const size_t start = word.find('/');
  if (start == std::string::npos) return word;
  std::error_code ignored;
  const Path path = weakly_canonical(Path(word.substr(start)), ignored);
  const std::optional<Path> twin = trees.twin_of(path);
  if (!twin || (exists(path, ignored) && !exists(*twin, ignored))) return word;
  return word.substr(0, start) + twin->string();
}

// A path with spaces, or words with a path among them.
std::string redirected_item(const Trees& trees, const std::string& item) {
  if (std::error_code ignored; exists(Path(item), ignored)) return redirected_word(trees, item);
  std::vector<std::string> words = split(item, ' ');
  for (std::string& word : words) word = redirected_word(trees, word);
  const std::string text = fmt::format("{}", fmt::join(words, " "));
  return text != item ? text : redirected_word(trees, item);
}

}  // namespace

Path top_of(const Path& folder) {
  const Path here = canonical(absolute("." / folder));
  return ask_git_for("--show-toplevel", here).value_or(here);
}

Trees Trees::around(const Path& own_folder, const Path& other_folder) {
  Trees folders{canonical(absolute("." / own_folder)), canonical(absolute("." / other_folder))};
  if (!folders.differ()) return folders;
  const Trees tops{top_of(folders.own), top_of(folders.other)};
  return tops.differ() ? tops : folders;
}

bool Trees::is_own(const Path& path) const {
  return is_inside(path, own) && !(differ() && is_inside(other, own) && is_inside(path, other));
}

std::optional<Path> Trees::twin_of(const Path& path) const {
  if (!differ() || !swapped().is_own(path)) return std::nullopt;
  const Path relative = path.lexically_relative(other);
  return relative == "." ? own : own / relative;
}

Strings Trees::redirect(Strings variables) const {
  for (auto& [name, value] : variables) {
    if (!differ() || name == "HOME" || name == "TMPDIR" || name.starts_with("XDG_") ||
        name.starts_with("GIT_"))
      continue;
    std::vector<std::string> items = split(value, ':');
    for (std::string& item : items) item = redirected_item(*this, item);
    value = fmt::format("{}", fmt::join(items, ":"));
  }
  return variables;
}

BuildMark::BuildMark(const Path& folder) : git_folder_(ask_git_for("--absolute-git-dir", folder)) {
  if (git_folder_) std::ofstream(*git_folder_ / kBuildBegan) << '\n';
}

BuildMark::~BuildMark() {
  if (git_folder_) std::ofstream(*git_folder_ / kBuildEnded) << '\n';
}

BuildTime build_time_of(const Path& tree) {
  const std::optional<Path> folder = ask_git_for("--absolute-git-dir", tree);
  if (!folder) return {};
  return {change_time_of(*folder / kBuildBegan), change_time_of(*folder / kBuildEnded)};
}

std::chrono::nanoseconds change_time_of(const Path& file) {
  struct stat status{};
  ::stat(file.c_str(), &status);
  return std::chrono::seconds(status.st_ctim.tv_sec) +
         std::chrono::nanoseconds(status.st_ctim.tv_nsec);
}

}  // namespace bench
