#include "harness/system/worktree.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <sstream>
#include <thread>

#include <set>
#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/parsing.hpp"
#include "baselines/store/store.hpp"
#include "harness/system/cache.hpp"
#include "harness/system/ignored_files.hpp"
#include "harness/system/interruption.hpp"
#include "harness/system/program.hpp"

namespace bench {
namespace {

std::vector<std::string> nul_separated(const std::string& text) {
  std::vector<std::string> entries;
  std::istringstream stream(text);
  for (std::string entry; std::getline(stream, entry, '\0');) entries.push_back(entry);
  return entries;
}

void fetch_large_files(const Git& checkout) {
  if (checkout.run({"ls-files", ":(attr:filter=lfs)"}, "list the files").empty()) return;
  if (!checkout.ask({"lfs", "version"}))
    fail("this repository keeps files in Git LFS, which is not installed. Install git-lfs.");
  // Without its filters, as in many CI images, git-lfs leaves the pointers and reports success.
  const auto lfs = [](const char* command) -> Git::Words {
    return {"-c",  "filter.lfs.process=git-lfs filter-process",
            "-c",  "filter.lfs.clean=git-lfs clean -- %f",
            "lfs", command};
  };
  const auto has_pointers = [&] {
    // Each line is "HASH * NAME", or has "-" for a pointer.
    return std::ranges::any_of(
        split(checkout.run(lfs("ls-files"), "list the files in Git LFS"), '\n'),
        [](const std::string& line) {
          return line.find(" - ") == line.find(' ') && !line.empty();
        });
  };
  checkout.attempt(lfs("checkout"));
  if (!has_pointers()) return;
  const Git::Reply pulled = checkout.attempt_remote(lfs("pull"));
  if (pulled.code != 0) fail("git could not fetch the files in Git LFS.{}", pulled.complaint);
}

// Its rewritten addresses and its credentials, which the clone of a submodule would not inherit.
Strings access_settings(const Git& repository) {
  Strings variables;
  for (const std::string& entry : nul_separated(
           repository.ask({"config", "-z", "--get-regexp", R"(^(url|http|credential|protocol)\.)"})
               .value_or(""))) {
    const size_t index = variables.size() / 2;
    const size_t end = std::min(entry.find('\n'), entry.size());
    variables[fmt::format("GIT_CONFIG_KEY_{}", index)] = entry.substr(0, end);
    variables[fmt::format("GIT_CONFIG_VALUE_{}", index)] =
        end == entry.size() ? "true" : entry.substr(end + 1);
  }
  variables.emplace("GIT_CONFIG_COUNT", std::to_string(variables.size() / 2));
  return variables;
}

void check_out_submodules(const Git& repository, const Git& checkout) {
  constexpr std::string_view kSubmoduleMode = "160000 ";
  const Path top = repository.run({"rev-parse", "--show-toplevel"}, "find the checkout's top");
  // Each entry is "MODE COMMIT STAGE\tPATH".
  for (const std::string& entry :
       nul_separated(checkout.run({"ls-files", "--stage", "-z"}, "list the files"))) {
    if (!entry.starts_with(kSubmoduleMode)) continue;
    const std::string path = entry.substr(entry.find('\t') + 1);
    if (exists(top / path / ".git")) {
      check_out(Git(top / path), split(entry, ' ')[1], checkout.folder() / path);
    } else {
      Git(checkout.folder(), access_settings(repository))
          .run({"submodule", "update", "--init", "--recursive", "--force", "--", path},
               fmt::format("check out the submodule '{}'", path));
    }
  }
}

// The large files of the checkout in `top` that are as the commit has them.
Git::Words large_files_of(const Git& top, const std::string& commit) {
  constexpr uintmax_t kLeastBytes = 1 << 20;
  const std::vector<std::string> changed = nul_separated(
      top.run({"diff", "--name-only", "--no-renames", "-z", commit, "--"}, "list the changes"));
  const std::set<std::string> left_out(changed.begin(), changed.end());
  Git::Words files;
  // Any other tag says that git does not look at the file.
  for (const std::string& entry :
       nul_separated(top.run({"ls-files", "-v", "-z"}, "list the files"))) {
    const std::string name = entry.substr(2);
    std::error_code ignored;
    if (entry[0] == 'H' && !left_out.contains(name) &&
        is_regular_file(symlink_status(top.folder() / name, ignored)) &&
        file_size(top.folder() / name) >= kLeastBytes)
      files.push_back(name);
  }
  return files;
}

// Copying a model is ten times as quick as unpacking it.
void fill_checkout(const Git& repository, const std::string& commit, const Git& checkout) {
  constexpr size_t kMostCopies = 1000;
  const Git top(repository.run({"rev-parse", "--show-toplevel"}, "find the checkout's top"));
  Git::Words copies = large_files_of(top, commit);
  copies.resize(std::min(copies.size(), kMostCopies));
  checkout.run({"read-tree", commit}, "check out " + commit);
  for (const std::string& name : copies) {
    make_folders((checkout.folder() / name).parent_path());
    copy_file(top.folder() / name, checkout.folder() / name);
  }
  copies.insert(copies.begin(), {"update-index", "--skip-worktree", "--"});
  checkout.run(copies, "check out " + commit);
  checkout.run({"reset", "--quiet", "--hard", "--no-recurse-submodules"}, "check out " + commit);
}

constexpr const char* kLockEnding = ".lock";

void remove_stale_checkouts(const Path& root) {
  const auto oldest = std::filesystem::file_time_type::clock::now() - std::chrono::weeks(1);
  std::error_code ignored;
  for (const Path& place : entries_of(root)) {
    const Path mark = place.string() + kLockEnding;
    const Descriptor lock(::open(mark.c_str(), O_RDWR | O_CLOEXEC));
    if (lock.get() >= 0 && last_write_time(mark, ignored) < oldest &&
        ::flock(lock.get(), LOCK_EX | LOCK_NB) == 0)
      remove_all(place, ignored);
  }
}

}  // namespace

Path checkouts_folder(const Path& tree) { return private_cache("checkouts", tree); }

void check_out(const Git& repository, const std::string& commit, const Path& folder) {
  if (!repository.commit_of(commit)) {
    const Git::Reply fetched = repository.attempt_remote(
        {"fetch", "--quiet", "--no-recurse-submodules", "origin", commit});
    if (fetched.code != 0) fail("git could not fetch the commit {}.{}", commit, fetched.complaint);
  }
  const Strings pointers_only = {{"GIT_LFS_SKIP_SMUDGE", "1"}};
  const Path place = absolute(folder);
  remove_all(place);
  repository.attempt({"worktree", "prune"});
  // The second --force overrides the lock that a git leaves if it is killed during this.
  repository.run({"worktree", "add", "--quiet", "--force", "--force", "--no-checkout", "--detach",
                  place, commit},
                 "check out " + commit);
  fill_checkout(repository, commit, Git(place, pointers_only));
  fetch_large_files(Git(place));
  check_out_submodules(repository, Git(place));
}

Worktree::Worktree(Git repository, const std::string& name) : repository_(std::move(repository)) {
  const Path own = repository_.run({"rev-parse", "--show-toplevel"}, "find the checkout's top");
  const Path root = checkouts_folder(own);
  remove_stale_checkouts(root);
  const Path place = root / fmt::format("{}-{}", name, digest_of_text(own.string()).substr(0, 10));
  lock_ = Descriptor(
      ::open((place.string() + kLockEnding).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  while (::flock(lock_.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK)
      fail("cannot lock '{}': {}. Set XDG_CACHE_HOME to another folder.", place.string(),
           system_message(errno));
    check_interruption();
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  ::futimens(lock_.get(), nullptr);
  top_ = place / own.filename();
}

void Worktree::keep(const std::string& commit, const std::string& recipe,
                    const std::function<std::vector<Path>()>& build) const {
  // An environment does not survive a move, so the mark holds the place where it was made.
  const Path mark = top_.string() + ".built";
  const auto state = [&](const std::vector<Path>& inputs) {
    std::string facts = fmt::format("{}\n{}\n{}", top_.string(), commit, recipe);
    std::string names;
    for (const Path& file : inputs) {
      facts += fmt::format("\n{}", change_time_of(file).count());
      names += '\0' + file.string();
    }
    return digest_of_text(facts) + names;
  };
  if (exists(mark) && exists(top_) && !exists(LentFiles::mark_of(top_))) {
    const std::vector<std::string> kept = split(read_file(mark), '\0');
    if (read_file(mark) == state({kept.begin() + 1, kept.end()}) && reattach(commit)) return;
  }
  remove(mark);
  remove(LentFiles::mark_of(top_));
  renew(commit);
  write_file(mark, state(build()));
}

bool Worktree::reattach(const std::string& commit) const {
  if (Git(top_).commit_of("HEAD") == commit) return true;
  const ScratchFolder scratch(top_.parent_path() / "new");
  const Path empty = scratch.path() / top_.filename();
  if (repository_
          .attempt({"worktree", "add", "--quiet", "--no-checkout", "--detach", empty, commit})
          .code != 0)
    return false;
  rename(empty / ".git", top_ / ".git");
  return Git(top_).attempt({"worktree", "repair"}).code == 0 &&
         Git(top_).attempt({"reset", "--quiet"}).code == 0;
}

}  // namespace bench
