#pragma once

#include "harness/automation/project.hpp"

namespace bench {

struct PullRequestOptions {
  Project project;
  // The branch or commit that this checkout is to be merged into.
  std::string target;
  // For the reports.
  Path out;
  Tolerated tolerated = Tolerated::precision;
  // Whether a merge base that lacks the suite fails.
  bool new_suite_fails = true;
  bool comments = false;
  bool is_verbose = false;
};

// Judges this checkout against its merge base with the target. The cases, the limits and the judge
// are the merge base's. This checkout brings its program, its models and the waivers that it adds.
Verdict check_pull_request(const PullRequestOptions& options);

}  // namespace bench
