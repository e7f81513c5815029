#include "harness/runtimes/onnxruntime/analysis.hpp"

#include <deque>

#include "base/error.hpp"
#include "harness/runtimes/onnxruntime/mapping.hpp"
#include "harness/traces/reader.hpp"

namespace bench::ort {

namespace {

// The profile calls a node without a name by its operator and a number. Such nodes run in the order
// of the saved graph.
std::map<std::string, Row> origins_by_profile_name(const Outline& model, const Outline& optimised,
                                                   const std::vector<Row>& rows) {
  const std::vector<Row> origins = trace_origins(model, optimised);
  std::map<std::string, Row> found;
  std::map<std::string, std::deque<Row>> nameless;
  for (size_t at = 0; at < origins.size(); ++at) {
    const OutlineNode& node = optimised.nodes[at];
    node.name.empty() ? nameless[node.op].push_back(origins[at])
                      : void(found.emplace(node.name, origins[at]));
  }
  for (const Row& row : rows) {
    std::deque<Row>& waiting = nameless[row.op];
    if (row.role != RowRole::layer || found.contains(row.name) || waiting.empty()) continue;
    found[row.name] = waiting.front();
    waiting.pop_front();
  }
  return found;
}

}  // namespace

models::ModelAnalysis analyse_model(const CaseSpec& spec) {
  const ScratchFolder folder;
  SessionSettings settings = settings_of(spec);
  const Outline model = models::outline_in(settings.model);
  const Library library(spec.text("runtime"));
  settings.profile_prefix = folder.path() / "profile";
  settings.optimised_model = folder.path() / "optimised.onnx";
  std::optional<Session> session;
  try {
    session.emplace(library, settings);
  } catch (const Error&) {
    // A provider that compiles its nodes cannot save them. Any other fault comes again.
    settings.optimised_model.clear();
    session.emplace(library, settings);
  }
  models::ModelAnalysis analysis = models::analyse_inputs(*session, model, spec);
  if (settings.optimised_model.empty() || model.nodes.empty()) {
    analysis.warnings.emplace_back(
        "the optimised graph could not be read, so the layers have ONNX Runtime's own names.");
  } else {
    analysis.origins = origins_by_profile_name(model, models::outline_in(settings.optimised_model),
                                               read_profile(session->end_profiling(), 0).info.rows);
  }
  models::note_attributes(model, analysis);
  return analysis;
}

SessionSettings settings_of(const CaseSpec& spec) {
  return {models::model_path(spec), spec.threads(), spec.pairs("runtime-option")};
}

Case read_profile(const Path& file, size_t skip) {
  return load_result(file, {.skip = skip, .row_scheme = RowScheme::unshaped}).cases.at(0);
}

}  // namespace bench::ort
