#include "harness/automation/readiness.hpp"

#include <fmt/ranges.h>

#include <set>

#include "baselines/store/store.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "harness/system/git.hpp"
#include "harness/system/process.hpp"
#include "harness/system/program.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

// As a runner would: without the user's settings, and so without their credentials.
bool can_fetch_anonymously(const Path& scratch, const std::vector<std::string>& what) {
  Strings variables = process_variables();
  std::erase_if(variables, [](const auto& each) { return each.first.starts_with("GIT_"); });
  variables.merge(Strings{{"GIT_TERMINAL_PROMPT", "0"}, {"GIT_ASKPASS", "true"}});
  variables["HOME"] = variables["XDG_CONFIG_HOME"] = scratch;
  std::vector<std::string> command = {"git",       "-c", "credential.helper=", "fetch", "--quiet",
                                      "--depth=1", "--"};
  command.insert(command.end(), what.begin(), what.end());
  return output_of({"git", "init", "--quiet"}, variables, scratch) &&
         output_of(command, variables, scratch);
}

bool is_from_conda(const Path& library, std::string_view package) {
  for (Path prefix = library.parent_path(); prefix.has_relative_path();
       prefix = prefix.parent_path()) {
    for (const Path& record : entries_of(prefix / "conda-meta")) {
      if (record.filename().string().starts_with(fmt::format("{}-", package))) return true;
    }
  }
  return false;
}

}  // namespace

std::vector<std::string> faults_of_models(const std::vector<Trial>& trials, bool has_build) {
  // GitHub refuses a push with a larger file.
  constexpr uintmax_t kMostBytes = 100 << 20;
  std::set<std::string> lacking;
  std::set<std::string> large;
  for (const Trial& trial : trials) {
    for (const Path& file : trial.model_files) {
      // It ends with 1 only for a path in the checkout that is not ignored.
      if (Git().attempt({"check-ignore", "--quiet", "--", file}).code != 1) {
        lacking.insert(proximate(file));
      } else if (file_size(file) > kMostBytes &&
                 !Git().ask({"check-attr", "filter", "--", file}).value_or("").ends_with(": lfs")) {
        large.insert(proximate(file));
      }
    }
  }
  std::vector<std::string> faults;
  if (!lacking.empty() && !has_build)
    faults.push_back(
        fmt::format("Git will not commit {}. Add it to the repository, or give the suite a "
                    "\"build\" command that makes or fetches it.",
                    fmt::join(lacking, ", ")));
  if (!large.empty())
    faults.push_back(
        fmt::format("GitHub refuses a push with a file over 100 MB outside Git LFS. Before you "
                    "commit, run `git "
                    "lfs install && git lfs track {}`, or let git ignore it and the suite's "
                    "\"build\" fetch it.",
                    shell_line({large.begin(), large.end()})));
  return faults;
}

std::vector<std::string> faults_of_source(const SourceOrigin& source, bool is_this_build) {
  if (source.url.ends_with(".tar.gz")) return {};
  std::vector<std::string> faults;
  if (is_this_build && source.is_dirty)
    faults.push_back(fmt::format(
        "This bench was built with uncommitted changes, which the runners' commit {} lacks. Commit "
        "and push them, rebuild, and run `bench init --ci SYSTEM --force`.",
        source.commit.substr(0, 10)));
  const ScratchFolder scratch;
  const std::string url =
      exists(Path(source.url)) ? absolute(Path(source.url)).string() : source.url;
  if (can_fetch_anonymously(scratch.path(), {url, source.commit})) return faults;
  faults.push_back(
      can_fetch_anonymously(scratch.path(), {url, "HEAD"})
          ? fmt::format("'{}' does not have bench's commit {}, so runners cannot install it. Push "
                        "that commit first.",
                        source.url, source.commit.substr(0, 10))
          : fmt::format(
                "'{}' cannot be fetched from here without credentials. If it is private, add "
                "a secret BENCH_SOURCE that holds the address with a token.",
                source.url));
  return faults;
}

std::vector<std::string> faults_of_runtime(const Trial& trial) {
  const Runtime& runtime = runtime_of(trial.spec);
  if (!runtime.is_only_on_conda_forge) return {};
  const std::string version = trial.info.environment.libraries.at(std::string(runtime.title));
  if (is_from_conda(runtime.find_library(trial.spec.text("runtime"), process_variables()),
                    runtime.backend) ||
      output_of({"micromamba", "create", "--dry-run", "--quiet", "--yes", "--name", "bench-probe",
                 "--override-channels", "--channel", "conda-forge",
                 fmt::format("{}={}=cpu*", runtime.backend, version)},
                process_variables()))
    return {};
  return {fmt::format(
      "Runners install {0} from conda-forge, which has only some builds, and yours ({1}) was not "
      "found there. Pin one that it has in .bench/run, or pin none and let the suite's \"build\" "
      "make yours.",
      runtime.title, version)};
}

}  // namespace bench
