#pragma once

#include "base/files.hpp"
#include "harness/runtimes/models/inputs.hpp"

namespace bench::models {

// What must be found out once about a model on a runtime, at more cost than each round should bear.
struct ModelAnalysis {
  std::vector<InputPlan> inputs{};
  // For the further samples of a folder.
  std::vector<std::vector<InputPlan>> more_inputs{};
  // As in the model's Outline, for a runtime that does not tell them.
  decltype(Outline::inputs) declared_inputs{};
  // What is known of each node beforehand, by the name that it has in the runtime's profile.
  std::map<std::string, Row> origins{};
  // The model's, then its weights'.
  std::vector<std::string> files{};
  std::string digest{};
  // The narrowest type that it computes in, as --dtype names them.
  std::string dtype = "f32";
  std::vector<std::string> warnings{};

  bool has_fixed_shapes() const;
};

Path model_path(const CaseSpec& spec);

// Finds all but the origins, and leaves the session with one successful run. `model` is empty for a
// file that is not ONNX.
ModelAnalysis analyse_inputs(ModelSession& session, const Outline& model, const CaseSpec& spec);

// Gives each origin the attributes and the weights of the model's nodes that it stands for.
void note_attributes(const Outline& model, ModelAnalysis& analysis);

// Returns the analysis as text. It is made in a process of its own, so that this one's set-up and
// memory stay those of one session. Call it while the process has one thread.
std::string analyse_apart(std::string_view runtime, const std::function<ModelAnalysis()>& analyse);

ModelAnalysis read_analysis(const std::string& text);

}  // namespace bench::models
