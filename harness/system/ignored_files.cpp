#include "harness/system/ignored_files.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "base/parsing.hpp"
#include "baselines/store/store.hpp"
#include "harness/system/git.hpp"

namespace bench {
namespace {

bool is_present(const Path& path) {
  std::error_code ignored;
  return exists(symlink_status(path, ignored));
}

// Python lists each folder that it imports from, whatever it wants of it.
bool may_be_for_imports(const Path& folder, const Path& top) {
  return equivalent(folder, top) ||
         std::ranges::count(entries_of(folder), ".py", &Path::extension) > 0;
}

}  // namespace

bool is_environment(const Path& folder) {
  return is_present(folder / "pyvenv.cfg") || is_present(folder / "conda-meta") ||
         folder.filename() == "node_modules";
}

bool is_in_environment(Path file, const Path& tree) {
  for (; is_inside(file, tree) && file != tree; file = file.parent_path()) {
    if (is_environment(file)) return true;
  }
  return false;
}

bool is_code(const Path& file) {
  const std::string name = file.filename();
  return ::access(file.c_str(), X_OK) == 0 || name.find(".so.") != std::string::npos ||
         std::ranges::count(std::array{".so", ".py", ".jar", ".js"}, file.extension().string()) > 0;
}

IgnoredFiles::IgnoredFiles(Path top) : top_(std::move(top)), build_(build_time_of(top_)) {
  const std::optional<std::string> listed = Git(top_).ask(
      {"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"});
  for (std::string entry : split(listed.value_or(""), '\0')) {
    if (entry.ends_with('/')) entry.pop_back();
    if (!entry.empty()) entries_.insert(entry);
  }
}

bool IgnoredFiles::covers(const Path& path) const {
  return !path.empty() && (has(path) || covers(path.parent_path()));
}

bool IgnoredFiles::was_built(const Path& path) const {
  const auto changed = change_time_of(top_ / path);
  return changed >= build_.first && changed <= build_.second;
}

LentFiles::~LentFiles() {
  std::error_code ignored;
  // A folder follows what it holds, and stays if it has gained more.
  for (const Path& path : lent_ | std::views::reverse) remove(path, ignored);
  for (const Path& tree : trees_) remove(mark_of(tree), ignored);
}

bool LentFiles::lend(const Path& tree, const Accesses& run, bool has_failed, Use use) {
  if (top_.empty() || tree == top_) return false;
  if (!ignored_) ignored_ = std::make_unique<IgnoredFiles>(top_);
  const size_t before = lent_.size();
  refused_.clear();
  // A run that failed may have gone on to make what it missed earlier, as it would a cache.
  for (const Path& name : run.names | std::views::reverse) {
    if (lend_one(tree, name.lexically_normal(), run, use) && has_failed) return true;
  }
  for (const Path& file : run.created) lend_one(tree, file.parent_path(), run, use);
  for (const Path& folder : run.listed) {
    const Path twin = top_ / folder.lexically_relative(tree);
    if (!is_inside(folder, tree) || !is_present(twin) ||
        (!has_failed && may_be_for_imports(twin, top_)))
      continue;
    for (const Path& entry : entries_of(twin)) lend_one(tree, folder / entry.filename(), run, use);
  }
  return lent_.size() > before;
}

bool LentFiles::lend_one(const Path& tree, const Path& wanted, const Accesses& run, Use use) {
  if (!is_inside(wanted, tree) || is_present(wanted) || lent_.contains(wanted) ||
      run.created.contains(wanted))
    return false;
  const Path file =
      (wanted.has_filename() ? wanted : wanted.parent_path()).lexically_relative(tree);
  const Path source = top_ / file;
  std::error_code ignored;
  const bool is_folder = is_directory(source, ignored);
  if (!(is_folder || is_regular_file(source, ignored)) || !ignored_->covers(file) ||
      (!is_folder && ignored_->was_built(file)) || std::ranges::count(file, "__pycache__") > 0)
    return false;
  if (is_in_environment(source, top_) ? use == Use::build
                                      : !is_folder && use != Use::model && is_code(source)) {
    refused_ = file;
    return false;
  }
  if (trees_.insert(tree).second) write_file(mark_of(tree), "");
  const size_t before = lent_.size();
  Path part;
  for (const Path& name : file) {
    part /= name;
    if (is_present(tree / part)) continue;
    lent_.insert(tree / part);
    if (is_environment(top_ / part) || (part == file && use == Use::model)) {
      create_symlink(top_ / part, tree / part);
    } else if (part != file || is_folder) {
      create_directory(tree / part);
    } else {
      copy_file(source, tree / part);
      // Or else make would take it for newer than its sources.
      last_write_time(tree / part, last_write_time(source));
    }
  }
  return lent_.size() > before;
}

std::set<Path> LentFiles::files_in(const Path& tree, const Accesses* used_by) const {
  std::set<Path> files;
  for (const Path& path : lent_) {
    const auto leads_there = [&](const Path& name) {
      return is_inside(name.lexically_normal(), path);
    };
    if (is_inside(path, tree) && !is_directory(symlink_status(path)) &&
        (used_by == nullptr || std::ranges::any_of(used_by->names, leads_there)))
      files.insert(path.lexically_relative(tree));
  }
  return files;
}

}  // namespace bench
