#pragma once

#include "baselines/store/store.hpp"

namespace bench {

// A private copy of a store, for a job that may not write the original. Reference builds are
// linked, not copied.
class StoreCopy {
 public:
  // What `prepare` does to the copy's folder does not count as a change.
  explicit StoreCopy(const Store& original, const std::function<void(const Path&)>& prepare = {});

  const Store& store() const { return store_; }

  // Removes all that is as it was in the original, and every checkout. Returns the digest that each
  // changed file had, by its path in the store.
  Strings keep_only_changes() const;

  // Removes those libraries of its new reference builds that lie under one of these folders, where
  // the job that records them will find them too. Returns their names.
  std::vector<std::string> drop_libraries_found_in(const std::vector<Path>& places) const;

 private:
  ScratchFolder scratch_;
  Store store_{absolute(scratch_.path()) / "store"};
  Strings digests_;
};

// Puts them back, and returns how many were not found. Their builds are then lost, as from a cache.
size_t restore_libraries(const Store& changes, const std::vector<std::string>& dropped,
                         const std::vector<Path>& places);

// Moves what keep_only_changes() left into the store, from a folder on the same file system.
// Throws, and changes nothing, if a file is no longer the one that `replaced` gives.
void apply_changes(const Store& store, const Store::Lock& lock, const Path& changes,
                   const Strings& replaced);

}  // namespace bench
