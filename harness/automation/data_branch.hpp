#pragma once

#include "harness/system/git.hpp"

namespace bench {

// In the folder: the commit of the branch that it was last brought up to.
inline constexpr const char* kSyncedFile = ".synced";

// A store that lives on a branch of the remote "origin", with a copy in a folder. Only git's index
// is used, so the checkout is left alone and its credentials apply. Reference builds stay out.
class DataBranch {
 public:
  // Brings the folder up to date, and keeps what was changed in it since the last time. Throws if
  // both changed one file, or if the remote cannot be asked, which must never be taken for an empty
  // store.
  DataBranch(Git repository, std::string name, const Path& folder);

  // Commits the folder and pushes it, on top of what others have pushed meanwhile. Returns the
  // files that they changed too, of which theirs were kept.
  std::vector<std::string> push(const std::string& message) const;

 private:
  // Returns the tree of the folder's files.
  std::string add_files() const;
  // What two commits have in common, which is nothing if the branch was made anew.
  std::string common_ancestor(const std::string& a, const std::string& b) const;
  // Returns the tree, and adds to `conflicts`.
  std::string merge(const std::string& ours, const std::string& theirs,
                    std::vector<std::string>& conflicts) const;
  // The newest commit; empty if the remote has no such branch.
  std::string fetch() const;
  std::string commit(const std::string& tree, const std::string& parent,
                     const std::string& message) const;

  Git repository_;
  std::string name_;
  ScratchFolder scratch_;
  // With the folder as its working tree, and an index of its own.
  Git copy_;
  std::string tip_;
};

}  // namespace bench
