#include "harness/runtimes/openvino/worker.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "harness/runtimes/models/model_worker.hpp"
#include "harness/runtimes/openvino/counters.hpp"
#include "harness/runtimes/openvino/graph.hpp"
#include "harness/runtimes/openvino/session.hpp"

namespace bench::openvino {
namespace {

// The ending of a kernel's name is the type that it computes in: "brgconv_avx512_bf16".
std::string type_in_use(const std::vector<NodeCounter>& nodes,
                        const std::map<std::string, Row>& origins, const std::string& hint) {
  const bool is_quantised = std::ranges::any_of(nodes, [&](const NodeCounter& node) {
    const auto origin = origins.find(node.name);
    const bool multiplies =
        origin == origins.end() ? node.op == "Convolution" : origin->second.cost.flops > 0;
    return multiplies && node.kernel.ends_with('8');
  });
  return is_quantised ? "int8" : hint;
}

void describe_nodes(const Session& session, const models::Outline& model, const CaseSpec& spec,
                    models::ModelAnalysis& analysis) {
  const ScratchFolder folder;
  const std::vector<NodeCounter> nodes = session.counters();
  if (const Path file = folder.path() / "executed.xml"; session.save_executed_graph(file)) {
    analysis.origins = read_executed_graph(file, model);
  } else {
    for (const NodeCounter& node : nodes)
      analysis.origins[node.name] = {.name = node.name, .op = node.op};
    analysis.warnings.emplace_back(
        "this build of OpenVINO cannot save the graph that it runs, so the layers have its own "
        "names and no shapes.");
  }
  const std::string hint = session.property("INFERENCE_PRECISION_HINT");
  analysis.dtype = type_in_use(nodes, analysis.origins, hint);
  const bool has_bf16_kernel = std::ranges::any_of(nodes, [](const NodeCounter& node) {
    return node.kernel.ends_with("bf16") || node.kernel.ends_with("BF16");
  });
  if (spec.text("dtype") == "bf16" && !has_bf16_kernel) {
    if (analysis.dtype == "bf16") analysis.dtype = "f32";
    analysis.warnings.push_back(fmt::format(
        "bf16 was asked for, and OpenVINO computes this model in {} on this CPU.", analysis.dtype));
  }
  if (std::ranges::any_of(analysis.origins, [](const auto& origin) {
        return origin.second.op.starts_with("MemoryInput");
      }))
    analysis.warnings.emplace_back(
        "the model keeps a state, which is not reset between iterations.");
}

// With its axes open a model has more nodes, and none of them tells its shapes. Those are taken
// from the origins that `analysis` has, which are of the same model with its axes closed.
void describe_open_model(const Library& library, const models::Outline& model, const CaseSpec& spec,
                         models::ModelAnalysis& analysis) {
  Session open(library, spec, model);
  open.expect_shapes(shapes_of(analysis.inputs), false);
  fill_inputs(open, analysis.inputs);
  open.run();
  models::ModelAnalysis own;
  describe_nodes(open, model, spec, own);
  for (auto& [name, row] : own.origins) {
    const auto closed = analysis.origins.find(name);
    if (closed != analysis.origins.end() && closed->second.op == row.op &&
        analysis.has_fixed_shapes())
      std::tie(row.inputs, row.outputs, row.cost) =
          std::tie(closed->second.inputs, closed->second.outputs, closed->second.cost);
  }
  analysis.origins = std::move(own.origins);
}

class OpenVinoWorker final : public models::ModelWorker {
 public:
  OpenVinoWorker(const CaseSpec& spec, const models::ModelAnalysis& analysis, int64_t warmup)
      : ModelWorker(spec, analysis), library_(spec.text("runtime")) {
    start(
        [&]() -> Session& {
          session_ = std::make_unique<Session>(library_, spec,
                                               models::Outline{.inputs = analysis.declared_inputs});
          return *session_;
        },
        warmup);
    const std::vector<NodeCounter> nodes = session_->counters();
    sums_.resize(nodes.size());
    std::map<std::string, int> calls;
    for (size_t at = 0; at < nodes.size(); ++at) {
      const NodeCounter& node = nodes[at];
      if (runs() > 0) sums_[at].advance(runs(), node.mean_us);
      const auto origin = analysis.origins.find(node.name);
      if (origin == analysis.origins.end()) continue;
      const std::string& op = origin->second.op;
      places_.push_back(at);
      profile_.info.rows.push_back({.name = node.name,
                                    .label = fmt::format("{}_{}", op, ++calls[op]),
                                    .op = op,
                                    .kernel = node.kernel});
    }
  }

 private:
  void note_profiled_run(int64_t start, int64_t end) override {
    const std::vector<NodeCounter> nodes = session_->counters();
    Iteration& iteration =
        profile_.rounds[0].iterations.emplace_back(Iteration{start, end - start});
    for (const size_t at : places_) {
      iteration.spans.push_back(
          {.row = static_cast<uint32_t>(iteration.spans.size()),
           .duration = 1000 * sums_[at].advance(runs(), nodes.at(at).mean_us)});
    }
  }

  Case read_nodes(size_t /*warmup*/, const WaitLog* waits) override {
    for (Iteration& iteration : profile_.rounds[0].iterations) {
      if (waits == nullptr) {
        lay_out(iteration, {});
        continue;
      }
      lay_out(iteration, waits->between(iteration.start, iteration.start + iteration.duration));
      iteration.move_to(waits->own_time(iteration.start));
    }
    return std::move(profile_);
  }

  void describe_runtime(CaseInfo& info) const override {
    info.environment.libraries[kLibraryName] = library_.version();
  }

  Library library_;
  std::unique_ptr<Session> session_;
  // By node, and by row the node that it is.
  std::vector<RunningSum> sums_;
  std::vector<size_t> places_;
  Case profile_{.rounds = {{}}};
};

}  // namespace

models::ModelAnalysis analyse_model(const CaseSpec& spec) {
  const Path path = models::model_path(spec);
  models::Outline model = models::outline_in(path);
  if (const Path weights = Path(path).replace_extension(".bin");
      path.extension() == ".xml" && exists(weights))
    model.weight_files = {weights.filename()};
  const Library library(spec.text("runtime"));
  Session session(library, spec, model);
  models::ModelAnalysis analysis = models::analyse_inputs(session, model, spec);
  analysis.declared_inputs = model.inputs;
  describe_nodes(session, model, spec, analysis);
  if (std::ranges::any_of(session.inputs(), [](const models::TensorInfo& input) {
        return std::ranges::count(input.shape, -1) > 0;
      }))
    describe_open_model(library, model, spec, analysis);
  models::note_attributes(model, analysis);
  return analysis;
}

std::unique_ptr<Worker> make_worker(const CaseSpec& spec, const models::ModelAnalysis& analysis,
                                    int64_t warmup) {
  return std::make_unique<OpenVinoWorker>(spec, analysis, warmup);
}

}  // namespace bench::openvino
