#pragma once

#include "harness/automation/project.hpp"

namespace bench {

struct BisectOptions {
  Project project;
  std::string good;
  std::string bad;
  // What is compared, if not the project's bench. They are relative to the top of a checkout: a
  // folder of shared libraries, or a command.
  Path library_folder{};
  std::string command{};
  // For `bench ab`.
  std::vector<std::string> flags{};
  // Whether those name a model, a command or a suite, so that no bench need be built.
  bool runs_own_files = false;
};

struct Culprit {
  std::string commit;
  // What `bench ab` printed of it against GOOD.
  std::string report;
};

// Finds the first commit that is slower than `good`, by paired runs against it, in checkouts of its
// own. A commit that does not build or gets no verdict is skipped. Throws if none can be named.
Culprit find_slower_commit(const BisectOptions& options);

}  // namespace bench
