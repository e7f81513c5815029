#pragma once

#include <functional>

#include "harness/system/git.hpp"

namespace bench {

// Makes `folder` a whole checkout of the commit, which is fetched if need be. It has its files from
// Git LFS and its submodules. Those come from the repository's own submodules where it has them,
// since CI systems give the credentials for private ones to those alone. Whatever the folder held
// is removed.
void check_out(const Git& repository, const std::string& commit, const Path& folder);

// Where the places below are, for a repository with this top. It is made if need be.
Path checkouts_folder(const Path& tree);

// A place for such a checkout, outside the repository's own tree, where a search through parent
// folders would find that tree's files. It is this process's alone for as long as this lives. What
// it holds stays for a week after its last use, so that printed commands work.
class Worktree {
 public:
  // Waits for another process that has the place of this name.
  Worktree(Git repository, const std::string& name);

  const Path& top() const { return top_; }

  // Nothing of an earlier checkout or of its build is left.
  void renew(const std::string& commit) const { check_out(repository_, commit, top_); }

  // Renews it and calls `build`, unless it is still as that left it for this commit and recipe.
  // `build` returns the files from elsewhere that it used, which must have stayed as they were too.
  void keep(const std::string& commit, const std::string& recipe,
            const std::function<std::vector<Path>()>& build) const;

 private:
  // Makes a checkout that a CI cache brought back known to the repository, which is a new clone.
  // Returns whether git can work in it.
  bool reattach(const std::string& commit) const;

  Git repository_;
  Path top_;
  Descriptor lock_;
};

}  // namespace bench
