#include "harness/runtimes/models/analysis.hpp"

#include <fmt/ranges.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <ranges>
#include <span>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "baselines/formats/json.hpp"
#include "baselines/formats/result_file.hpp"
#include "harness/system/process.hpp"

namespace bench::models {

void fields(MaybeConst<InputPlan> auto& plan, auto& visit) {
  visit.required("shape", plan.shape);
  visit.required("fill", plan.fill);
  visit.required("low", plan.low);
  visit.required("high", plan.high);
  visit.optional("file", plan.file);
}

void fields(MaybeConst<ModelAnalysis> auto& analysis, auto& visit) {
  visit.required("inputs", analysis.inputs);
  visit.optional("more_inputs", analysis.more_inputs);
  visit.optional("declared_inputs", analysis.declared_inputs);
  visit.required("files", analysis.files);
  visit.required("digest", analysis.digest);
  visit.required("dtype", analysis.dtype);
  visit.required("warnings", analysis.warnings);
}

using bench::from_json;
using bench::to_json;

namespace {

std::string narrowest_type(const Outline& model, const std::vector<TensorInfo>& inputs) {
  const auto is_quantised = [](const OutlineNode& node) {
    return node.op.find("Quant") != std::string::npos || node.op.starts_with("QLinear") ||
           node.op.ends_with("Integer") || node.op.ends_with("NBits");
  };
  if (std::ranges::any_of(model.nodes, is_quantised)) return "int8";
  const auto is_half = [](const TensorInfo& input) {
    return input.type->kind == ElementType::Kind::real && input.type->bits == 16;
  };
  return model.has_half_weights || std::ranges::any_of(inputs, is_half) ? "f16" : "f32";
}

std::string assumptions_text(const std::vector<TensorInfo>& inputs,
                             const std::vector<InputPlan>& plans) {
  constexpr size_t kMostNamed = 6;
  std::vector<std::string> parts;
  for (size_t at = 0; at < plans.size(); ++at) {
    if (!plans[at].note.empty())
      parts.push_back(fmt::format("{}={} ({})", inputs[at].name,
                                  plans[at].shape.empty() ? "scalar" : shape_text(plans[at].shape),
                                  plans[at].note));
  }
  return fmt::format(
      "{}{}", fmt::join(parts | std::views::take(kMostNamed), ", "),
      parts.size() > kMostNamed ? fmt::format(" and {} more", parts.size() - kMostNamed) : "");
}

// Leaves the session with one successful run, after any that failed.
std::vector<InputPlan> find_inputs(ModelSession& session, const Outline& model,
                                   const CaseSpec& spec) {
  const std::vector<std::vector<InputPlan>> guesses = guess_inputs(session.inputs(), model, spec);
  std::string first_error;
  for (const std::vector<InputPlan>& plans : guesses) {
    try {
      session.expect_shapes(shapes_of(plans), true);
      fill_inputs(session, plans);
      session.run();
      return plans;
    } catch (const Error& error) {
      if (first_error.empty()) first_error = error.what();
    }
  }
  const std::string assumed = assumptions_text(session.inputs(), guesses[0]);
  const auto guessed = static_cast<size_t>(
      std::ranges::find_if(guesses[0], [](const InputPlan& plan) { return !plan.note.empty(); }) -
      guesses[0].begin());
  if (session.inputs().empty()) throw Error(first_error);
  fail(
      "the model does not run with the inputs that bench made{0}. Give the right ones, as in "
      "--shape {1}=1x3x224x224, --input {1}=NUMBER or --input {1}=FILE.npy. {2}",
      assumed.empty() ? "" : ": " + assumed, session.inputs()[guessed % guesses[0].size()].name,
      first_error);
}

void require_batch(const CaseSpec& spec, const std::vector<InputPlan>& plans) {
  const int64_t batch = spec.number("batch");
  if (!spec.has("batch") || std::ranges::any_of(plans, [&](const InputPlan& plan) {
        return std::ranges::count(plan.shape, batch) > 0 && !plan.note.empty();
      }))
    return;
  if (plans.empty() || plans[0].shape.empty() || plans[0].shape[0] != batch)
    fail(
        "--batch {} finds no open axis in the model's inputs. Export it with a dynamic batch axis.",
        batch);
}

std::string analysis_text(const ModelAnalysis& analysis) {
  Json json = analysis;
  json["origins"] = Json::array();
  for (const auto& [name, row] : analysis.origins)
    json["origins"].push_back(Json::array({name, row_json(row)}));
  return json_line(json);
}

}  // namespace

bool ModelAnalysis::has_fixed_shapes() const {
  return std::ranges::all_of(more_inputs, [&](const std::vector<InputPlan>& plans) {
    return shapes_of(plans) == shapes_of(inputs);
  });
}

Path model_path(const CaseSpec& spec) {
  return absolute(Path(spec.text("model"))).lexically_normal();
}

ModelAnalysis analyse_inputs(ModelSession& session, const Outline& model, const CaseSpec& spec) {
  ModelAnalysis analysis{.files = {model_path(spec)}};
  for (const std::string& name : model.weight_files)
    analysis.files.push_back((model_path(spec).parent_path() / name).lexically_normal());
  const std::vector<CaseSpec> samples = sample_cases(spec, session.inputs());
  analysis.inputs = find_inputs(session, model, samples[0]);
  for (const CaseSpec& sample : std::span(samples).subspan(1))
    analysis.more_inputs.push_back(guess_inputs(session.inputs(), model, sample)[0]);
  require_batch(spec, analysis.inputs);
  if (const std::string assumed = assumptions_text(session.inputs(), analysis.inputs);
      !assumed.empty())
    analysis.warnings.push_back(
        fmt::format("assumed these inputs: {}. --shape and --input override them.", assumed));
  analysis.dtype = narrowest_type(model, session.inputs());
  analysis.digest = digest_of_files({analysis.files.begin(), analysis.files.end()});
  return analysis;
}

void note_attributes(const Outline& model, ModelAnalysis& analysis) {
  std::map<std::string, const OutlineNode*> nodes;
  for (const OutlineNode& node : model.nodes) nodes.emplace(name_of_node(node), &node);
  for (auto& [name, origin] : analysis.origins) {
    for (const std::string& member : origin.members) {
      if (!nodes.contains(member)) continue;
      const OutlineNode& node = *nodes[member];
      for (const auto& [key, value] : node.attributes)
        origin.attributes.emplace(fmt::format("attribute {} of {}", key, node.op), value);
      for (size_t at = 0; at < node.inputs.size(); ++at) {
        const auto weight = model.constants.find(node.inputs[at]);
        if (weight == model.constants.end() || weight->second.size() < 2) continue;
        origin.attributes.emplace(
            fmt::format("input {} of {}", at + 1, node.op),
            fmt::format("{} of {}",
                        model.overridable.contains(weight->first) ? "an input of the model"
                                                                  : "constant weights",
                        shape_text(weight->second)));
      }
    }
  }
}

std::string analyse_apart(std::string_view runtime, const std::function<ModelAnalysis()>& analyse) {
  const Capture answer;
  const pid_t child = ::fork();
  if (child < 0) fail("cannot start a process: {}.", system_message(errno));
  if (child == 0) {
    try {
      const std::string text = analysis_text(analyse());
      std::ofstream(answer.path()) << text;
      ::_exit(0);
    } catch (const std::exception& error) {
      std::ofstream(answer.path()) << error.what();
      ::_exit(1);
    }
  }
  int status = 0;
  ::waitpid(child, &status, 0);
  if (WIFSIGNALED(status))
    fail("{} {} while it loaded or first ran the model.", runtime,
         Exit{0, WTERMSIG(status)}.text());
  if (WEXITSTATUS(status) != 0) throw Error(read_file(answer.path()));
  return read_file(answer.path());
}

ModelAnalysis read_analysis(const std::string& text) {
  const Json json = parse_json(text, "the analysis of the model");
  auto analysis = json.get<ModelAnalysis>();
  for (const Json& origin : json.at("origins"))
    analysis.origins[origin.at(0)] = row_from(origin.at(1));
  return analysis;
}

}  // namespace bench::models
