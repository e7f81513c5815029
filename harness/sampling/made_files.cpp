#include "harness/sampling/made_files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

namespace bench {
namespace {

Path place_aside(const Path& path, size_t side) {
  return fmt::format("{}.bench-{}-{}", path.string(), ::getpid(), side == 0 ? "base" : "head");
}

bool is_there(const Path& path) {
  std::error_code ignored;
  return exists(symlink_status(path, ignored));
}

bool holds_any(const Path& path, const std::set<Path>& files) {
  const auto first = files.lower_bound(path);
  return first != files.end() && is_inside(*first, path);
}

}  // namespace

MadeFiles::~MadeFiles() {
  for (const Path& path : paths_) {
    restore(path);
    if (std::error_code ignored; holds_any(path, stale_)) remove_all(path, ignored);
  }
}

bool MadeFiles::set_aside(const Accesses& base, const Accesses& head) {
  if (base.has_consumed) return false;
  std::ranges::set_intersection(base.created, head.inputs(),
                                std::inserter(borrowed_, borrowed_.end()));
  if (borrowed_.empty()) return false;
  std::set<Path> shared = base.created;
  std::erase_if(shared, [&](const Path& path) { return !head.changes(path); });
  // A folder comes before what it holds.
  for (const Path& path : base.created) {
    if (is_there(path) && !holds_any(path, shared) &&
        (paths_.empty() || !is_inside(path, *paths_.rbegin())))
      paths_.insert(path);
  }
  set_aside_ = paths_;
  show(1);
  return true;
}

std::set<Path> MadeFiles::compare() {
  std::set<Path> differing;
  for (const Path& file : borrowed_) {
    if (!have_same_bytes(file, base_version_of(file))) differing.insert(file);
  }
  std::ranges::copy_if(differing, std::inserter(stale_, stale_.end()), is_there);
  std::erase_if(paths_, [&](const Path& path) {
    if (!differing.empty() && (is_there(path) || holds_any(path, differing))) return false;
    restore(path);
    return true;
  });
  return differing;
}

uintmax_t MadeFiles::borrowed_bytes() const {
  uintmax_t bytes = 0;
  for (const Path& file : borrowed_) bytes += file_size(base_version_of(file));
  return bytes;
}

void MadeFiles::discard() {
  std::ranges::copy_if(borrowed_, std::inserter(stale_, stale_.end()), is_there);
}

Path MadeFiles::base_version_of(const Path& file) const {
  const Path& top = *std::prev(paths_.upper_bound(file));
  return place_aside(top, 0).string() + file.string().substr(top.string().size());
}

bool MadeFiles::is_kept_apart(const Path& file) const {
  return std::ranges::any_of(set_aside_, [&](const Path& path) { return is_inside(file, path); });
}

StartWorker MadeFiles::with_versions_of(size_t side, StartWorker start) {
  if (paths_.empty()) return start;
  return [this, side, start = std::move(start)](const Start& how) {
    show(side);
    return start(how);
  };
}

void MadeFiles::show(size_t side) {
  if (std::exchange(shown_, side) == side) return;
  for (const Path& path : paths_) {
    if (is_there(path)) rename(path, place_aside(path, 1 - side));
    if (is_there(place_aside(path, side))) rename(place_aside(path, side), path);
  }
}

// Leaves the base's version alone in its place.
void MadeFiles::restore(const Path& path) const {
  std::error_code ignored;
  remove_all(place_aside(path, 1), ignored);
  if (shown_ == 0 || !is_there(place_aside(path, 0))) return;
  remove_all(path, ignored);
  rename(place_aside(path, 0), path, ignored);
}

}  // namespace bench
