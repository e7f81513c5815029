#pragma once

#include "harness/gate/configurations.hpp"

namespace bench {

// A pull request's change to a suite. The workloads and their limits stay the base's, and the head
// brings its own way of doing them.
struct Proposal {
  Suite base;
  Suite proposed;
  // Whether the head has a folder of its own, and so its own files.
  bool has_folder = false;
  // The command line's CASE options and JUDGE settings, which come before both suites'.
  Strings case_options{};
  Strings judge_settings{};
  // Of several shards, only one tries the cases that are new.
  bool tries_new_cases = true;
};

using CompareJob = std::function<std::vector<Outcome>(const Job& job, const Configurations& sides)>;

// Compares each of the base's jobs with what takes its place, and runs each new case once.
Comparison compare_proposal(const Proposal& proposal, const std::vector<Job>& jobs,
                            const Configurations& sides, const Registry& registry,
                            const CompareJob& compare);

// Compares a job of the `current` suite between two revisions. A revision that has the case in its
// own version of the suite runs it in its own way. `flags` are the command line's CASE options.
std::vector<Outcome> compare_versions(Job job, const std::array<std::optional<Suite>, 2>& versions,
                                      const Suite& current, const Strings& flags,
                                      const Configurations& sides, const CompareJob& compare);

}  // namespace bench
