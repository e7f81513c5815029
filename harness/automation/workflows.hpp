#pragma once

#include "base/files.hpp"
#include "base/spelling.hpp"
#include "harness/automation/trial.hpp"

namespace bench {

enum class CiSystem : uint8_t { none, github, gitlab, slurm };

inline constexpr std::array<Named<CiSystem>, 3> kCiSystems = {
    {{"github", CiSystem::github}, {"gitlab", CiSystem::gitlab}, {"slurm", CiSystem::slurm}}};

struct WorkflowOptions {
  CiSystem system = CiSystem::none;
  int64_t shards = 1;
  // Where runners get bench: a git repository or an archive, perhaps with "#PIN" after it. If
  // empty, where this one came from.
  std::string source{};
  // The bench that the suite's build leaves, if it leaves one.
  Path exe{};
};

// The files that run a suite in CI. Paths are relative to the top of the checkout.
struct Workflows {
  std::map<Path, std::string> files{};
  // What the user has to do by hand, in sentences.
  std::vector<std::string> steps{};
};

// Which files there are does not depend on `trials`, apart from a list of Python packages.
Workflows make_workflows(const WorkflowOptions& options, const Path& suite,
                         const std::string& build, const std::vector<Trial>& trials);

}  // namespace bench
