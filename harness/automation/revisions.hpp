#pragma once

#include "harness/automation/project.hpp"
#include "harness/system/worktree.hpp"

namespace bench {

// The two sides of `bench ab BASE [HEAD]`, checked out and built. A revision's checkout is kept, so
// the next call with the same commit and build command starts at once.
class Revisions {
 public:
  // Without `head`, that side is the work tree as it is. Throws if a side cannot be built.
  Revisions(const Project& project, const std::string& base, const std::string& head);

  // Of side 0, the base, or side 1: the current folder in its checkout.
  const Path& folder(size_t side) const { return folders_.at(side); }

 private:
  Path prepare(const Project& project, const std::string& commit, const char* place);

  std::vector<Worktree> places_;
  std::array<Path, 2> folders_;
};

}  // namespace bench
