#pragma once

#include "baselines/store/store.hpp"
#include "harness/cases/case_spec.hpp"

namespace bench {

// A reference build that a case needs here, and that the store lacks.
struct MissingBuild {
  std::string digest;
  // Where it was made; empty if unknown.
  std::string commit;
  Environment environment;
  // Empty for a built-in network.
  std::string model_digest;
};

// The baseline's and the pinned one, unless they or a substitute are there.
std::vector<MissingBuild> missing_builds(const Store& store, const std::string& id);

// Keeps this program, with the missing build's settings, in that build's place. Returns how its
// libraries and compiler differ from the original's, which later gates repeat. Throws if the model
// file is another.
std::vector<std::string> restore_build(const Store& store, const CaseSpec& spec,
                                       const MissingBuild& missing);

}  // namespace bench
