#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "baselines/store/baseline.hpp"

namespace bench {

// Both are sorted, and empty if there is no such folder.
std::vector<Path> entries_of(const Path& folder);
std::vector<Path> json_files_in(const Path& folder);

// In the root of a private copy, whose changes go back to a store that cleans itself.
inline constexpr const char* kPrivateCopyMark = ".private-copy";

// A folder of baselines; docs/formats.md gives the layout. Each change to it is one rename, so a
// reader needs no lock and an interrupted writer leaves it whole.
class Store {
 public:
  // Held by whoever changes the store. The system releases it if the holder is killed.
  struct Lock {
    Descriptor file;
  };

  struct Pruned {
    size_t builds = 0;
    uintmax_t bytes = 0;
  };

  // What earlier releases had stored unmasked, and the first lock took out.
  struct Cleaning {
    std::set<std::string> names{};
    bool has_dropped_output = false;
    // Of the files that were rewritten, by their paths in the store.
    Strings former_digests{};

    explicit operator bool() const { return !names.empty() || has_dropped_output; }
  };

  explicit Store(Path root, std::function<void(const Cleaning&)> tell = {})
      : root_(std::move(root)), tell_(std::move(tell)) {}

  const Path& root() const { return root_; }
  Path builds_folder() const { return root_ / "builds"; }
  // What the reference builds link to, each thing in a folder that is named by its digest.
  Path files_folder() const { return builds_folder() / "files"; }

  // Where the baseline of this case is, for the kind of machine that the environment names.
  Path path_of(const std::string& id, const Environment& environment) const;

  Path history_of(const std::string& id) const;

  // A pin is a copy of a baseline, and holds for every kind of machine.
  Path pin_of(const std::string& id) const;

  // Empty if the case has no pin.
  std::string pinned_build(const std::string& id) const;

  // The baselines of all cases, or of one, on all kinds of machine.
  std::vector<Path> files() const;
  std::vector<Path> files_of(const std::string& id) const;

  // All records and baselines, by their paths in the store. What a baseline names comes before it.
  std::vector<Path> data_files() const;

  // None if there is no such file. Throws if it is damaged or newer than this program.
  static std::optional<Baseline> load(const Path& path);

  // Creates the store if need be, waits for other writers, and removes what killed ones left. The
  // first lock also cleans the store, unless it is a private copy.
  Lock lock() const;
  Cleaning cleaning() const { return cleaning_.value_or(Cleaning()); }

  // Replaces the case's baseline. The old one is kept for rollback, and its log carried on.
  Path save(const Lock& lock, Baseline baseline, const LogEntry& entry) const;

  // Changes the baseline at `path` in place, if `change` returns true.
  void amend(const Lock& lock, const Path& path,
             const std::function<bool(Baseline&)>& change) const;

  // Puts back the baseline that the one at `path` replaced, and returns it.
  Baseline rollback(const Lock& lock, const Path& path, LogEntry entry) const;

  Baseline pin(const Lock& lock, const Path& path, const LogEntry& entry) const;

  // Removes each reference build that no pin, no baseline, no baseline before one and no running
  // gate uses, and the files that only those linked to.
  Pruned prune(const Lock& lock) const;

 private:
  Path previous_path(const std::string& digest) const;

  Path root_;
  std::function<void(const Cleaning&)> tell_;
  mutable std::optional<Cleaning> cleaning_;
};

}  // namespace bench
