#pragma once

#include <memory>
#include <set>

#include "harness/system/accesses.hpp"
#include "harness/system/trees.hpp"

namespace bench {

// What git ignores in a checkout. Paths are relative to its top.
class IgnoredFiles {
 public:
  explicit IgnoredFiles(Path top);

  const Path& top() const { return top_; }

  // Whether it is ignored while its folder is not, and whether it is or lies in such a one.
  bool has(const Path& path) const { return entries_.contains(path); }
  bool covers(const Path& path) const;

  // Whether the last build that bench ran there wrote it.
  bool was_built(const Path& path) const;

 private:
  Path top_;
  std::set<Path> entries_;
  BuildTime build_;
};

// Gives a checkout of bench's what git ignores in the user's, such as weights and .env, as far as
// it wants them. It gets copies, so that old code can do the user's files no harm. Code is never
// lent, unless it is a whole environment: the side would then run the other's. All goes when this
// does.
class LentFiles {
 public:
  enum class Use : uint8_t {
    // It gets no environment, into which it might install.
    build,
    program,
    // A runtime only reads it, so a link will do.
    model,
  };

  // With an empty top it lends nothing.
  explicit LentFiles(Path top = {}) : top_(std::move(top)) {}
  LentFiles(const LentFiles&) = delete;
  LentFiles& operator=(const LentFiles&) = delete;
  ~LentFiles();

  const Path& top() const { return top_; }

  // Lends what a run in `tree` missed. Returns whether it got anything, and so must run again.
  bool lend(const Path& tree, const Accesses& run, bool has_failed, Use use);

  // Something that failed for lack of this is not broken. Empty if nothing was refused.
  const Path& refused() const { return refused_; }

  // Relative to the tree: the files that it was lent, or only those that a run used.
  std::set<Path> files_in(const Path& tree, const Accesses* used_by = nullptr) const;

  // It is there while a tree has something lent, and so tells of a process that was killed.
  static Path mark_of(const Path& tree) { return tree.string() + ".lent"; }

 private:
  bool lend_one(const Path& tree, const Path& wanted, const Accesses& run, Use use);

  Path top_;
  std::unique_ptr<IgnoredFiles> ignored_;
  std::set<Path> lent_;
  std::set<Path> trees_;
  Path refused_;
};

// A virtual environment, a conda environment or node_modules, which sides may share on purpose.
bool is_environment(const Path& folder);
bool is_in_environment(Path file, const Path& tree);

// A program, a library or a script.
bool is_code(const Path& file);

}  // namespace bench
