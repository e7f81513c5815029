#include "harness/automation/bisection.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "baselines/store/store.hpp"
#include "harness/system/interruption.hpp"
#include "harness/system/worktree.hpp"

namespace bench {
namespace {

class Bisection {
 public:
  explicit Bisection(const BisectOptions& options)
      : options_(options),
        project_(options.project),
        prefix_(Git().prefix()),
        good_commit_(Git().require_commit(options.good)),
        bad_commit_(Git().require_commit(options.bad)),
        good_(Git(), "bisect-good"),
        probe_(Git(), "bisect-a"),
        slower_(Git(), "bisect-b") {
    if (!project_.suite.empty()) project_.suite = prefix_ / project_.suite;
  }

  Culprit run() {
    good_.renew(good_commit_);
    if (!builds(good_.top())) fail("GOOD does not build.");
    require_slower_end();
    const Git git(good_.top());
    // Git only chooses the commits, since a whole checkout takes more than it does.
    Git::Words step = {"bisect", "start", "--no-checkout", bad_commit_, good_commit_};
    for (std::string tried = bad_commit_;;) {
      const Git::Reply reply = git.attempt(step);
      if (reply.code != 0)
        fail("no single commit can be named. {}{}", reply.output, reply.complaint);
      const std::string next = git.run({"rev-parse", "BISECT_HEAD"}, "go on bisecting");
      if (next == tried)
        return {git.run({"rev-parse", "refs/bisect/bad"}, "name the commit"), report_};
      tried = next;
      project_.note(reply.output);
      probe_.renew(tried);
      const Verdict verdict = builds(probe_.top()) ? compare_with_good() : Verdict::error;
      const char* unless_good = verdict == Verdict::regression ? "bad" : "skip";
      step = {"bisect", verdict == Verdict::pass ? "good" : unless_good, tried};
    }
  }

 private:
  void require_slower_end() {
    probe_.renew(bad_commit_);
    if (!builds(probe_.top())) fail("BAD does not build.");
    switch (compare_with_good()) {
      case Verdict::regression: return;
      case Verdict::pass: fail("BAD is not slower than GOOD, so there is nothing to look for.");
      case Verdict::inconclusive:
        fail("BAD against GOOD gets no verdict. Raise --budget, or use a quieter machine.");
      default: fail("bench could not compare BAD with GOOD; its message is above.");
    }
  }

  // Whether the build succeeds, and leaves what is to be compared.
  bool builds(const Path& top) const {
    const auto is_library = [](const Path& file) {
      return file.filename().string().find(".so") != std::string::npos;
    };
    try {
      project_.build_in(top);
      if (!options_.library_folder.empty()) {
        if (std::ranges::none_of(entries_of(top / options_.library_folder), is_library))
          fail("the build leaves no shared library in {}.", options_.library_folder.string());
      } else if (options_.command.empty()) {
        if (!options_.runs_own_files && !exists(top / project_.exe))
          fail("the build leaves no {}.", project_.exe.string());
        project_.program_in(top, good_.top());
      }
      return true;
    } catch (const Interrupted&) {
      throw;
    } catch (const Error& error) {
      project_.note(fmt::format("bench: {}", error.what()));
      return false;
    }
  }

  // The last commit that is found slower is the culprit, so its checkout and its report are kept.
  Verdict compare_with_good() {
    const Capture printed;
    const Verdict verdict =
        project_.run(joined(comparison_command(), options_.flags), {}, printed.descriptor());
    project_.note(fmt::format(
        "{} against GOOD: {}.", Git(probe_.top()).commit_of("HEAD").value_or("").substr(0, 10),
        verdict == Verdict::inconclusive ? "no verdict" : name_of(kVerdicts, verdict)));
    if (verdict == Verdict::regression) {
      report_ = read_file(printed.path());
      std::swap(probe_, slower_);
    }
    return verdict;
  }

  std::vector<std::string> comparison_command() const {
    const Path& good = good_.top();
    const Path& probe = probe_.top();
    std::vector<std::string> command = {project_.fallback, "ab"};
    if (!options_.command.empty()) {
      return joined(command, {"--base-cmd", options_.command, "--head-cmd", options_.command,
                              "--base-dir", good, "--head-dir", probe});
    }
    if (!options_.library_folder.empty()) {
      command = joined(
          command, {"--base-env", "LD_LIBRARY_PATH=" + (good / options_.library_folder).string(),
                    "--head-env", "LD_LIBRARY_PATH=" + (probe / options_.library_folder).string()});
    } else if (exists(good / project_.exe)) {
      command = {good / project_.exe, "ab", "--head-exe", probe / project_.exe};
    }
    return joined(command, {"--base-dir", good / prefix_, "--head-dir", probe / prefix_});
  }

  const BisectOptions& options_;
  // Seen from the top of a checkout.
  Project project_;
  Path prefix_;
  std::string good_commit_;
  std::string bad_commit_;
  Worktree good_;
  Worktree probe_;
  Worktree slower_;
  std::string report_;
};

}  // namespace

Culprit find_slower_commit(const BisectOptions& options) {
  const InterruptionScope scope;
  return Bisection(options).run();
}

}  // namespace bench
