#pragma once

#include <functional>

#include "base/files.hpp"
#include "baselines/model/comparison.hpp"

namespace bench {

// The files that a night or a pull request leaves for its CI system.
class ReportFolder {
 public:
  // Makes the folder, and removes an earlier run's reports, which could pass for this one's.
  explicit ReportFolder(const Path& path);

  const Path& path() const { return path_; }
  Path comparison() const { return path_ / "gate.json"; }
  Path summary() const { return path_ / "summary.md"; }
  Path history() const { return path_ / "history.html"; }

  // The flags that make a bench write the comparison and its reports here.
  std::vector<std::string> flags() const;

  Comparison read() const;
  void write(const Comparison& comparison) const;

  // Adds a paragraph to the summary: at its top if it is why the job fails.
  void add_to_summary(const std::string& message, bool is_failure) const;

  // Runs the job's work, which raises the verdict as it goes. An error ends it, is told to `note`
  // and put in the summary, and does not replace a regression that was found before.
  Verdict catching_errors(const std::function<void(const std::string&)>& note,
                          const std::function<void(Verdict&)>& work) const;

 private:
  Path path_;
};

}  // namespace bench
