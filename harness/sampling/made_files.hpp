#pragma once

#include "harness/runtimes/worker.hpp"
#include "harness/system/accesses.hpp"

namespace bench {

// Keeps the head from running on what the base made, as with a compiled kernel that both cache
// under one name. It moves only what a rehearsal created, and only within its folder.
class MadeFiles {
 public:
  MadeFiles() = default;
  MadeFiles(const MadeFiles&) = delete;
  MadeFiles& operator=(const MadeFiles&) = delete;
  // Removes what both sides were seen to make, and made differently, so that no later gate finds a
  // stale one. All else is as the base left it.
  ~MadeFiles();

  // Hides what the base created, apart from what the head went on to change, if the head read any
  // of it and the base used up no older file. Returns whether the head must now run again, to make
  // its own.
  bool set_aside(const Accesses& base, const Accesses& head);

  // After that run. Returns the files that the head read and now has another version of. With none,
  // the base's serve both sides.
  std::set<Path> compare();

  // The size of the files that the head read.
  uintmax_t borrowed_bytes() const;

  // In place of compare(): has those files removed if that run made them again, even alike.
  void discard();

  // Whether each side has its own version of the file, or both made the very same.
  bool is_kept_apart(const Path& file) const;

  // Starts workers that find the versions of this side, 0 or 1. They must start one by one.
  StartWorker with_versions_of(size_t side, StartWorker start);

 private:
  // While it is set aside.
  Path base_version_of(const Path& file) const;
  void show(size_t side);
  void restore(const Path& path) const;

  // Files and folders, none inside another, and those of them that still have two versions.
  std::set<Path> set_aside_;
  std::set<Path> paths_;
  std::set<Path> borrowed_;
  std::set<Path> stale_;
  size_t shown_ = 0;
};

}  // namespace bench
