#pragma once

#include <functional>

#include "harness/automation/workflows.hpp"
#include "harness/cases/suite.hpp"

namespace bench {

struct InitOptions {
  // Each becomes an entry of the suite, with `case_options`. A suite that exists is added to,
  // unless it may be overwritten. Without either, the suite must exist, and only the workflows are
  // written.
  std::vector<std::string> models{};
  Strings case_options{};
  Path suite = kDefaultSuite;
  WorkflowOptions workflows{};
  bool may_overwrite = false;
  // Told of each case once it has run.
  std::function<void(const Trial&)> tried = [](const Trial& /*trial*/) {};
};

struct InitResult {
  std::vector<Path> written{};
  // What the user has to do by hand, in sentences.
  std::vector<std::string> steps{};
  // Of the slowest shard, without building or installing.
  double first_night_seconds = 0;
  double night_seconds = 0;
};

// Tries each case, then writes the suite and the workflows. If it throws, nothing was written.
InitResult init_project(const InitOptions& options, const Registry& registry);

}  // namespace bench
