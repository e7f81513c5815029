#include "harness/automation/data_branch.hpp"

#include "base/error.hpp"
#include "base/parsing.hpp"

namespace bench {
namespace {

Git git_for_copy(const Git& repository, const Path& folder, const Path& scratch) {
  make_folders(folder);
  Strings variables = {
      {"GIT_DIR", repository.run({"rev-parse", "--absolute-git-dir"}, "find the repository")},
      {"GIT_WORK_TREE", absolute(folder)},
      {"GIT_INDEX_FILE", absolute(scratch / "index")}};
  for (const char* role : {"AUTHOR", "COMMITTER"}) {
    variables[fmt::format("GIT_{}_NAME", role)] = "bench";
    variables[fmt::format("GIT_{}_EMAIL", role)] = "bench@invalid";
  }
  return Git(folder, variables);
}

}  // namespace

DataBranch::DataBranch(Git repository, std::string name, const Path& folder)
    : repository_(std::move(repository)),
      name_(std::move(name)),
      copy_(git_for_copy(repository_, folder, scratch_.path())),
      tip_(fetch()) {
  if (tip_.empty()) return;
  // A slip of the pen must not put the store's files on a branch of source code.
  if (copy_.ask({"cat-file", "blob", tip_ + ":.gitignore"}).value_or("").find("/builds/\n/.lock") ==
      std::string::npos)
    fail("the branch '{}' holds something other than a store. Choose another --data-branch.",
         name_);
  const Path synced = folder / kSyncedFile;
  std::optional<std::string> base =
      exists(synced) ? copy_.commit_of(read_file(synced)) : std::nullopt;
  if (!base) base = copy_.run({"write-tree"}, "read the store");
  // A file that is missing here was cleaned away, and must not be removed from the branch.
  copy_.run({"read-tree", *base}, "read the store");
  copy_.attempt({"checkout-index", "--all", "--quiet"});
  // That file is bench's own, and need not be merged.
  write_file(folder / ".gitignore",
             copy_.run({"cat-file", "blob", tip_ + ":.gitignore"}, "read the store") + "\n");
  const std::string ours = add_files();
  // What a branch lost by being rewound is no removal, and goes back with the next push.
  copy_.run({"read-tree", "-m", "-u", "--aggressive", common_ancestor(*base, tip_), ours, tip_},
            "check out the store's branch");
  const std::string both = copy_.run({"ls-files", "--unmerged"}, "check out the store's branch");
  if (!both.empty())
    fail(
        "'{}' in the store differs from the one on the branch '{}', and both were changed. Choose "
        "an "
        "empty folder with --store.",
        split(split(both, '\n')[0], '\t').back(), name_);
  write_file(synced, tip_);
}

std::string DataBranch::add_files() const {
  // Forced, since the project's own rules may ignore JSON files.
  copy_.run({"add", "--all", "--force", "--", ".", ":!builds", ":!.lock",
             fmt::format(":!{}", kSyncedFile)},
            "add the store's files");
  return copy_.run({"write-tree"}, "add the store's files");
}

std::string DataBranch::fetch() const {
  const std::string ref = "refs/heads/" + name_;
  const std::string local = "refs/bench/" + name_;
  Git::Reply reply = repository_.attempt_remote({"ls-remote", "origin", ref});
  if (reply.code == 0 && reply.output.empty()) return {};
  if (reply.code == 0)
    reply = repository_.attempt_remote({"fetch", "--quiet", "--no-tags", "--no-recurse-submodules",
                                        "origin", fmt::format("+{}:{}", ref, local)});
  if (reply.code != 0)
    fail(
        "git could not fetch the store's branch '{}', so the store is unchanged. Run the job "
        "again.{}",
        name_, reply.complaint);
  return repository_.run({"rev-parse", local}, "read the store's branch");
}

std::string DataBranch::commit(const std::string& tree, const std::string& parent,
                               const std::string& message) const {
  // Both GitHub and GitLab start no pipeline for such a message.
  Git::Words words = {"commit-tree", "--no-gpg-sign", "-m", message + " [skip ci]", tree};
  if (!parent.empty()) words.insert(words.end(), {"-p", parent});
  return copy_.run(words, "commit the store");
}

std::string DataBranch::common_ancestor(const std::string& a, const std::string& b) const {
  const std::optional<std::string> commit = copy_.ask({"merge-base", a, b});
  return commit ? *commit
                : copy_.run({"hash-object", "-w", "-t", "tree", "/dev/null"}, "merge the store");
}

std::string DataBranch::merge(const std::string& ours, const std::string& theirs,
                              std::vector<std::string>& conflicts) const {
  constexpr const char* kPurpose = "merge the store";
  copy_.run({"read-tree", ours}, kPurpose);
  copy_.run({"read-tree", "-m", "-i", "--aggressive", common_ancestor(tip_, theirs), ours, theirs},
            kPurpose);
  conflicts.clear();
  // Each entry is "MODE OBJECT STAGE\tPATH", and a file has one for each side.
  for (const std::string& entry :
       split(copy_.run({"ls-files", "--unmerged", "-z"}, kPurpose), '\0')) {
    const std::string file = entry.substr(entry.find('\t') + 1);
    if (file.empty() || std::ranges::count(conflicts, file) > 0) continue;
    conflicts.push_back(file);
    copy_.run({"--literal-pathspecs", "reset", "--quiet", theirs, "--", file}, kPurpose);
  }
  return copy_.run({"write-tree"}, kPurpose);
}

std::vector<std::string> DataBranch::push(const std::string& message) const {
  constexpr int kMostRefusals = 3;
  constexpr int kMostRaces = 30;
  const std::string ours = add_files();
  std::string parent = tip_;
  std::string tree = ours;
  std::vector<std::string> conflicts;
  for (int refusals = 0, races = 0;;) {
    const std::string made = commit(tree, parent, message);
    const Git::Reply pushed =
        repository_.attempt({"push", "--quiet", "--no-verify", "--no-recurse-submodules", "origin",
                             fmt::format("{}:refs/heads/{}", made, name_)});
    if (pushed.code == 0) {
      if (tree != ours) {
        copy_.run({"read-tree", ours}, "bring the store up to date");
        copy_.run({"read-tree", "--reset", "-u", tree}, "bring the store up to date");
      }
      write_file(copy_.folder() / kSyncedFile, made);
      return conflicts;
    }
    const std::string newest = fetch();
    const bool lost_race = newest != parent;
    if (lost_race ? ++races == kMostRaces : ++refusals == kMostRefusals)
      fail("git could not push the store's branch '{}', so this night is not recorded. {}{}", name_,
           lost_race ? "Other jobs kept pushing first; run it again."
                     : "Give the job the right to push.",
           pushed.complaint);
    if (!lost_race) continue;
    parent = newest;
    tree = parent.empty() ? ours : merge(ours, parent, conflicts);
  }
}

}  // namespace bench
