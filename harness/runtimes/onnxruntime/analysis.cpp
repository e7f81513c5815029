#include "harness/runtimes/onnxruntime/analysis.hpp"

#include <fmt/ranges.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <deque>
#include <fstream>
#include <ranges>
#include <span>

#include "base/error.hpp"
#include "baselines/formats/json.hpp"
#include "baselines/store/digest.hpp"
#include "harness/runtimes/onnxruntime/wire.hpp"
#include "harness/system/process.hpp"
#include "harness/traces/reader.hpp"

namespace bench::ort {

void fields(MaybeConst<InputPlan> auto& plan, auto& visit) {
  visit.required("shape", plan.shape);
  visit.required("fill", plan.fill);
  visit.required("low", plan.low);
  visit.required("high", plan.high);
  visit.optional("file", plan.file);
}

void fields(MaybeConst<Origin> auto& origin, auto& visit) {
  visit.required("name", origin.name);
  visit.optional("members", origin.members);
  visit.optional("operations", origin.operations);
  visit.optional("is_conversion", origin.is_conversion);
  visit.optional("denormal_weights", origin.denormal_weights);
}

void fields(MaybeConst<ModelAnalysis> auto& analysis, auto& visit) {
  visit.required("inputs", analysis.inputs);
  visit.optional("more_inputs", analysis.more_inputs);
  visit.required("origins", analysis.origins);
  visit.required("files", analysis.files);
  visit.required("digest", analysis.digest);
  visit.required("dtype", analysis.dtype);
  visit.required("warnings", analysis.warnings);
}

using bench::from_json;
using bench::to_json;

namespace {

// Empty for a file that is no ONNX model, which may still be in ONNX Runtime's own format.
Outline outline_in(const Path& path) {
  const MappedFile file(path);
  if (file.bytes().starts_with("version https://git-lfs"))
    fail("'{}' is a Git LFS pointer, not the model. Fetch the file with `git lfs pull`.",
         path.string());
  try {
    return outline_of(file.bytes());
  } catch (const Error&) {
    return {};
  }
}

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
std::vector<InputPlan> find_inputs(Session& session, const Outline& model, const CaseSpec& spec) {
  const std::vector<std::vector<InputPlan>> guesses = guess_inputs(session.inputs(), model, spec);
  std::string first_error;
  for (const std::vector<InputPlan>& plans : guesses) {
    try {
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

// The profile calls a node without a name by its operator and a number. Such nodes run in the order
// of the saved graph.
std::map<std::string, Origin> origins_by_profile_name(const Outline& model,
                                                      const Outline& optimised,
                                                      const std::vector<Row>& rows) {
  const std::vector<Origin> origins = trace_origins(model, optimised);
  std::map<std::string, Origin> found;
  std::map<std::string, std::deque<Origin>> nameless;
  for (size_t at = 0; at < origins.size(); ++at) {
    const OutlineNode& node = optimised.nodes[at];
    node.name.empty() ? nameless[node.op].push_back(origins[at])
                      : void(found.emplace(node.name, origins[at]));
  }
  for (const Row& row : rows) {
    std::deque<Origin>& waiting = nameless[row.op];
    if (row.role != RowRole::layer || found.contains(row.name) || waiting.empty()) continue;
    found[row.name] = waiting.front();
    waiting.pop_front();
  }
  return found;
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

ModelAnalysis make_analysis(const CaseSpec& spec) {
  const ScratchFolder folder;
  SessionSettings settings = settings_of(spec);
  const Outline model = outline_in(settings.model);
  ModelAnalysis analysis{.files = {settings.model}};
  for (const std::string& name : model.weight_files)
    analysis.files.push_back((settings.model.parent_path() / name).lexically_normal());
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
  const std::vector<CaseSpec> samples = sample_cases(spec, session->inputs());
  analysis.inputs = find_inputs(*session, model, samples[0]);
  for (const CaseSpec& sample : std::span(samples).subspan(1))
    analysis.more_inputs.push_back(guess_inputs(session->inputs(), model, sample)[0]);
  require_batch(spec, analysis.inputs);
  if (const std::string assumed = assumptions_text(session->inputs(), analysis.inputs);
      !assumed.empty())
    analysis.warnings.push_back(
        fmt::format("assumed these inputs: {}. --shape and --input override them.", assumed));
  if (settings.optimised_model.empty() || model.nodes.empty()) {
    analysis.warnings.emplace_back(
        "the optimised graph could not be read, so the layers have ONNX Runtime's own names.");
  } else {
    analysis.origins = origins_by_profile_name(model, outline_in(settings.optimised_model),
                                               read_profile(session->end_profiling(), 0).info.rows);
  }
  analysis.dtype = narrowest_type(model, session->inputs());
  analysis.digest = digest_of_files({analysis.files.begin(), analysis.files.end()});
  return analysis;
}

}  // namespace

SessionSettings settings_of(const CaseSpec& spec) {
  return {absolute(Path(spec.text("model"))).lexically_normal(), spec.threads(),
          spec.pairs("runtime-option")};
}

std::string analyse_model(const CaseSpec& spec) {
  const Capture answer;
  const pid_t child = ::fork();
  if (child < 0) fail("cannot start a process: {}.", system_message(errno));
  if (child == 0) {
    try {
      const std::string text = json_line(make_analysis(spec));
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
    fail("ONNX Runtime {} while it loaded or first ran the model.",
         Exit{0, WTERMSIG(status)}.text());
  if (WEXITSTATUS(status) != 0) throw Error(read_file(answer.path()));
  return read_file(answer.path());
}

ModelAnalysis read_analysis(const std::string& text) {
  return parse_json(text, "the analysis of the model").get<ModelAnalysis>();
}

Case read_profile(const Path& file, size_t skip) {
  return load_result(file, {.skip = skip, .row_scheme = RowScheme::unshaped}).cases.at(0);
}

}  // namespace bench::ort
