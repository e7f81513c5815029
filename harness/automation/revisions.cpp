#include "harness/automation/revisions.hpp"

#include "base/error.hpp"
#include "harness/system/interruption.hpp"

namespace bench {

Revisions::Revisions(const Project& project, const std::string& base, const std::string& head) {
  const InterruptionScope scope;
  if (const size_t dots = base.find(".."); dots != std::string::npos && head.empty())
    fail("name the two revisions apart, as in: bench ab {} {}", base.substr(0, dots),
         base.substr(base.rfind("..") + 2));
  const std::string base_commit = Git().require_commit(base);
  const std::string head_commit = head.empty() ? "" : Git().require_commit(head);
  if (base_commit == head_commit)
    fail("'{}' and '{}' are the same commit. To compare it with your work tree, name only one.",
         base, head);
  folders_[0] = prepare(project, base_commit, "ab-base");
  if (head.empty()) {
    project.build_in(folders_[1] = std::filesystem::current_path());
  } else {
    folders_[1] = prepare(project, head_commit, "ab-head");
  }
}

Path Revisions::prepare(const Project& project, const std::string& commit, const char* place) {
  const Worktree& checkout = places_.emplace_back(Git(), place);
  Path folder = checkout.top() / Git().prefix();
  checkout.keep(commit, Git().prefix() + '\n' + project.recipe(), [&] {
    make_folders(folder);
    LentFiles lent(top_of("."));
    project.build_in(folder, &lent);
    std::vector<Path> inputs;
    for (const Path& file : lent.files_in(checkout.top())) inputs.push_back(lent.top() / file);
    return inputs;
  });
  return folder;
}

}  // namespace bench
