#pragma once

#include <chrono>
#include <optional>

#include "base/files.hpp"
#include "baselines/model/result.hpp"

namespace bench {

// The folders that hold all the files of one side, and of the other. One may lie inside the other.
struct Trees {
  Path own{};
  Path other{};

  // Of two sides that run in these folders: the tops of their checkouts, or the folders themselves
  // if they have none or the same.
  static Trees around(const Path& own_folder, const Path& other_folder);

  bool differ() const { return own != other; }
  Trees swapped() const { return {other, own}; }

  // Both take a canonical path.
  bool is_own(const Path& path) const;
  // Where this side would have a file of the other's; none if it is not the other's.
  std::optional<Path> twin_of(const Path& path) const;

  // With the paths that lead into the other side's tree turned to this side's. One stays if only
  // the other side has it, as with an environment or data that git ignores.
  Strings redirect(Strings variables) const;
};

// The top of the checkout that holds the folder, or else the folder. It is canonical.
Path top_of(const Path& folder);

// From its start to its end, by the clock of the file systems.
using BuildTime = std::pair<std::chrono::nanoseconds, std::chrono::nanoseconds>;

// Notes in a checkout's git folder when it was built. Outside a repository it does nothing.
class BuildMark {
 public:
  explicit BuildMark(const Path& folder);
  BuildMark(const BuildMark&) = delete;
  BuildMark& operator=(const BuildMark&) = delete;
  ~BuildMark();

 private:
  std::optional<Path> git_folder_;
};

// Of the last build that bench ran in the checkout; zeros if there was none.
BuildTime build_time_of(const Path& tree);

// When the file's content or name last changed, which no program can set. 0 if it is absent.
std::chrono::nanoseconds change_time_of(const Path& file);

}  // namespace bench
