#include "harness/gate/renames.hpp"

#include "base/error.hpp"
#include "base/parsing.hpp"
#include "baselines/history/archive.hpp"
#include "harness/cases/suite_change.hpp"
#include "harness/system/git.hpp"

namespace bench {
namespace {

// The newest first.
std::vector<std::string> recorded_commits(const Store& store) {
  std::multimap<std::string, std::string, std::greater<>> by_date;
  std::vector<std::string> faults;
  for (const Path& folder : history_folders(store)) {
    for (const Record& record : read_records(folder, faults))
      by_date.emplace(record.date, record.commit);
  }
  for (const Path& file : store.files()) {
    try {
      const LogEntry last = Store::load(file).value_or(Baseline{.log = {{}}}).log.back();
      by_date.emplace(last.date, last.commit);
    } catch (const Error&) {
      continue;  // Its own gate names a damaged file.
    }
  }
  std::vector<std::string> commits;
  for (const auto& [date, commit] : by_date) {
    if (is_hash(commit) && std::ranges::count(commits, commit) == 0) commits.push_back(commit);
  }
  return commits;
}

std::optional<Suite> suite_at(const std::string& commit, const Path& suite) {
  const Git git(suite.parent_path());
  if (!git.commit_of(commit))
    git.attempt({"fetch", "--quiet", "--no-recurse-submodules", "origin", commit});
  const std::optional<std::string> text =
      git.ask({"cat-file", "blob", commit + ":./" + suite.filename().string()});
  if (!text) return std::nullopt;
  const ScratchFolder scratch;
  write_file(scratch.path() / "suite", *text);
  return read_suite(scratch.path() / "suite", suite);
}

void follow_rename(const Store& store, const SuiteChange& change, Job& job) {
  const std::string& id = job.options.id;
  if (const CaseSpec* before = change.predecessor(id)) {
    if (!have_same_workload(*before, job.spec) || store.files_of(before->id()).empty()) return;
    job.options.former_id = before->id();
    job.notes.push_back(
        fmt::format("this case took the place of '{}', and was compared with that one's baseline. "
                    "It starts a history of its own, without a pin.",
                    before->id()));
  } else if (const std::string candidates = change.candidates(id); !candidates.empty()) {
    job.options.known.gaps.push_back({Reason::Kind::unclear_rename, candidates});
  }
}

}  // namespace

void follow_renames(const Store& store, const Path& suite, std::vector<Job>& jobs) {
  std::vector<Job*> open;
  for (Job& job : jobs) {
    if (!job.refusal && store.files_of(job.options.id).empty()) open.push_back(&job);
  }
  if (open.empty()) return;
  const Suite today = read_suite(suite);
  for (const std::string& commit : recorded_commits(store)) {
    const std::optional<Suite> earlier = open.empty() ? std::nullopt : suite_at(commit, suite);
    if (!earlier) return;
    const SuiteChange change(*earlier, today);
    std::erase_if(open, [&](Job* job) {
      if (change.had(job->options.id)) return false;
      follow_rename(store, change, *job);
      return true;
    });
  }
}

}  // namespace bench
