#pragma once

#include "base/files.hpp"
#include "harness/cases/case_spec.hpp"
#include "harness/runtimes/onnxruntime/inputs.hpp"
#include "harness/runtimes/onnxruntime/mapping.hpp"
#include "harness/runtimes/onnxruntime/session.hpp"

namespace bench::ort {

// What must be found out once about a model on a runtime, at more cost than each round should bear.
struct ModelAnalysis {
  std::vector<InputPlan> inputs{};
  // For the further samples of a folder.
  std::vector<std::vector<InputPlan>> more_inputs{};
  // By the name that a node has in the profile.
  std::map<std::string, Origin> origins{};
  // The model's, then its weights'.
  std::vector<std::string> files{};
  std::string digest{};
  // The narrowest type that it computes in, as --dtype names them.
  std::string dtype = "f32";
  std::vector<std::string> warnings{};
};

SessionSettings settings_of(const CaseSpec& spec);

// Returns the analysis as text. It is made in a process of its own, so that this one's set-up and
// memory stay those of one session. Call it while the process has one thread.
std::string analyse_model(const CaseSpec& spec);

ModelAnalysis read_analysis(const std::string& text);

// Its iterations are the runs after the first `skip`.
Case read_profile(const Path& file, size_t skip);

}  // namespace bench::ort
