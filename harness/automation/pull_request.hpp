#pragma once

#include "harness/automation/project.hpp"

namespace bench {

struct PullRequestOptions {
  Project project;
  // The branch or commit that this checkout is to be merged into.
  std::string target;
  // For the reports.
  Path out;
  // Whether a case without a verdict fails, and a merge base that lacks the suite.
  bool inconclusive_fails = false;
  bool new_suite_fails = true;
  bool comments = false;
};

// Judges this checkout against its merge base with the target. The cases, the limits and the judge
// are the merge base's. This checkout brings its program, its models and the waivers that it adds.
Verdict check_pull_request(const PullRequestOptions& options);

// How the suite of a pull request stands to that of its merge base.
class SuiteChange {
 public:
  SuiteChange() = default;
  SuiteChange(const Suite& base, const Suite& proposed);

  // The id of the proposed case that takes this one's place: its own, or that of the only new case
  // with the same options, if it is the only such case that went. Empty if there is none.
  std::string successor(const std::string& id) const;

  bool is_successor(const std::string& id) const;
  bool has_base_case(const std::string& id) const { return successors_.contains(id); }

  // The CASE options that say where that successor's files are, so that a model may move.
  Strings places(const std::string& id) const;

 private:
  Strings successors_;
  std::map<std::string, Strings> places_;
};

}  // namespace bench
