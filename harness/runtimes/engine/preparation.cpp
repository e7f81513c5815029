#include "harness/runtimes/engine/preparation.hpp"

#include <algorithm>

#include "harness/engine/executor.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "harness/system/machine.hpp"
#include "networks/import/model.hpp"
#include "networks/rewrites/rewrites.hpp"
#include "ops/benchdnn/descriptor.hpp"

namespace bench {
namespace {

void require_compatible(const CaseSpec& spec) {
  for (const char* option : {"fuse", "dtype", "swap-weights"}) {
    if (spec.flag("train") && spec.has(option)) {
      throw Unsupported(
          fmt::format("--train runs in f32, unfused, with resident weights; drop --{}.", option));
    }
  }
  if (spec.has("lookahead") && !spec.flag("swap-weights"))
    throw Unsupported("--lookahead needs --swap-weights.");
  if (spec.has("stock-kernels") && !spec.flag("fuse"))
    throw Unsupported(
        "--stock-kernels needs --fuse; without it, all kernels are the backend's own already.");
  require_own_options(spec);
  if (spec.has("input") && !spec.has("model")) throw Unsupported("--input needs --model.");
  if (spec.has("shape") && !spec.has("model"))
    throw Unsupported("--shape is for --model; a built-in network takes --batch.");
}

// What the engine refuses of an ONNX file, ONNX Runtime may well run.
Graph model_graph(const CaseSpec& spec) {
  const auto batch = spec.was_given("batch") ? std::optional(spec.number("batch")) : std::nullopt;
  const Path path = spec.text("model");
  if (const Runtime* reader = runtime_reading(path); reader != nullptr && !reader->builds_graph)
    throw Unsupported(fmt::format("the built-in engine does not read '{}'. Give {}.", path.string(),
                                  reader->flag));
  const char* offer = path.extension() == ".onnx" && exists(path)
                          ? " To time it on ONNX Runtime instead, add --backend onnxruntime."
                          : "";
  try {
    return import_model(
        path, {batch, parse_input_shapes(spec.text("shape")), this_machine().memory_bytes,
               parse_input_values(spec.pairs("input")),
               spec.was_given("sequence") ? std::optional(spec.number("sequence")) : std::nullopt});
  } catch (const Unsupported& error) {
    throw Unsupported(error.what() + std::string(offer));
  } catch (const Error& error) {
    throw Error(error.what() + std::string(offer));
  }
}

// The engine has narrow types only for convolutions and inner products. The other problems state
// theirs.
Graph problem_graph(const CaseSpec& spec) {
  std::string descriptor = spec.text("problem");
  if (const Operator op = parse_problem(descriptor, spec.number("batch")).op;
      spec.has("dtype") && epilogue_of(op) == nullptr) {
    const char* integers = operator_name(op) == Pooling::name() ? "u8" : "u8:s8:u8";
    descriptor +=
        fmt::format(" --dt={}", spec.text("dtype") == "int8" ? integers : spec.text("dtype"));
  }
  Graph graph = make_single_layer(descriptor, spec.number("batch"));
  graph.nodes.back().name = spec.text("problem");
  return graph;
}

Graph source_graph(const CaseSpec& spec, const Registry& registry) {
  if (const Runtime& runtime = runtime_of(spec); !runtime.builds_graph)
    fail("this command is for the built-in engine, not for {}.", runtime.flag);
  if (!spec.has("net") && !spec.has("model") && !spec.has("problem")) {
    fail(
        "name a network or a model, as in --net resnet or --model FILE, or a program with --cmd. "
        "`bench list` has the "
        "networks, and `bench init` writes a suite that needs no flags.");
  }
  const NetworkEntry* network =
      spec.has("net") ? &find_named(registry.networks, spec.text("net"), "network") : nullptr;
  for (const char* option : {"sequence", "density"}) {
    const bool suits = network != nullptr
                           ? network->varies_with == option
                           : spec.has("model") && option == std::string_view("sequence");
    if (spec.has(option) && !suits) {
      throw Unsupported(fmt::format("--{} means nothing to this network.", option));
    }
  }
  if (network != nullptr) {
    if (spec.number("sequence") == 0) throw Unsupported("--sequence must be 1 or more here.");
    return network->build(
        {spec.number("batch"), spec.number("sequence"), std::stod(spec.text("density"))});
  }
  return spec.has("problem") ? problem_graph(spec) : model_graph(spec);
}

// Returns the log of storage types.
std::string rewrite(Graph& graph, const CaseSpec& spec) {
  require_compatible(spec);
  if (spec.flag("fuse")) fuse_layers(graph);
  if (spec.flag("train")) add_training(graph);
  return infer_storage_types(graph);
}

void require_room(const Graph& graph, const CaseSpec& spec, const ResourceNeeds& needs) {
  constexpr double kProgramBytes = 64e6;
  // A span, and its copies on the way to a file.
  constexpr double kBytesPerSample = 4 * sizeof(Span);
  const Machine& machine = this_machine();
  require_cores(spec);
  const double tensors =
      needs.copies * (static_cast<double>(estimate_bytes(graph)) + kProgramBytes);
  const double samples = kBytesPerSample * static_cast<double>(needs.kept_iterations) *
                         static_cast<double>(graph.nodes.size());
  if (tensors + samples > static_cast<double>(machine.memory_bytes)) {
    fail("{} needs about {:.1f} GB of memory, and this process may use {:.1f} GB. Use {}.",
         spec.id(), (tensors + samples) / 1e9, static_cast<double>(machine.memory_bytes) / 1e9,
         samples > tensors ? "fewer --iterations" : "a smaller --batch");
  }
}

std::unique_ptr<Backend> make_backend(const CaseSpec& spec, const Registry& registry,
                                      Precision precision) {
  std::vector<std::string> names = names_of(registry.backends);
  for (const Runtime& runtime : runtimes()) {
    if (!runtime.backend.empty()) names.emplace_back(runtime.backend);
  }
  if (std::ranges::count(names, spec.text("backend")) == 0)
    fail_unknown("backend", spec.text("backend"), names);
  return find_named(registry.backends, spec.text("backend"), "backend")
      .make({spec.threads(), precision, spec.flag("fuse") && !spec.flag("stock-kernels")});
}

Prepared checked(Graph graph, const CaseSpec& spec, const Registry& registry,
                 const ResourceNeeds& needs) {
  rewrite(graph, spec);
  require_room(graph, spec, needs);
  const Precision precision = find_named(kPrecisions, spec.text("dtype"), "data type").value;
  Prepared prepared{std::move(graph), make_backend(spec, registry, precision), precision};
  if (spec.flag("swap-weights")) prepared.lookahead = spec.number("lookahead");
  const std::vector<Node>& nodes = prepared.graph.nodes;
  for (const Node& node : nodes) {
    if (prepared.backend->supports(node.op)) continue;
    if (const auto* stated = std::get_if<StatedPrimitive>(&node.op))
      throw Unsupported(
          spec.text("backend") == "eigen"
              ? "only --backend onednn runs a problem with benchdnn's options."
              : fmt::format("bench finds no oneDNN kernel on this CPU for {}.", stated->options));
    throw Unsupported(
        fmt::format("the {} backend has no {} kernel, which --train needs. Use --backend onednn.",
                    spec.text("backend"), operator_name(node.op)));
  }
  const auto is_quantised = [&](const Node& node) {
    return is_quantised_layer(prepared.graph, node);
  };
  if (spec.text("backend") == "eigen" && std::ranges::any_of(nodes, is_quantised))
    prepared.graph.warnings.emplace_back(
        "the eigen backend has no int8 kernels, so it computes the quantised layers in f32. Use "
        "--backend onednn to time them in int8.");
  if (precision != Precision::f32 && std::ranges::none_of(nodes, [](const Node& node) {
        return epilogue_of(node.op) != nullptr || std::holds_alternative<StatedPrimitive>(node.op);
      })) {
    throw Unsupported(
        fmt::format("the network has no layer that could run in {}.", spec.text("dtype")));
  }
  return prepared;
}

std::vector<Range> observe_ranges(const Graph& graph, Backend& backend) {
  Executor executor(make_plan(graph, backend));
  const Plan& plan = executor.plan();
  std::vector<Range> ranges(graph.values.size());
  const auto observe = [&](size_t slot) {
    Range& range = ranges[plan.slots[slot].value];
    for (const float element : executor.content(slot))
      range = {std::min(range.low, element), std::max(range.high, element)};
  };
  for (size_t at = 0; at < plan.steps.size(); ++at) {
    for (const size_t slot : plan.steps[at].inputs) {
      if (plan.value_in(slot).role == ValueRole::input) observe(slot);
    }
    executor.run_step(at);
    std::ranges::for_each(plan.steps[at].outputs, observe);
  }
  return ranges;
}

}  // namespace

Graph build_graph(const CaseSpec& spec, const Registry& registry) {
  Graph graph = source_graph(spec, registry);
  rewrite(graph, spec);
  return graph;
}

std::string storage_log(const CaseSpec& spec, const Registry& registry) {
  Graph graph = source_graph(spec, registry);
  return rewrite(graph, spec);
}

void require_runnable(const CaseSpec& spec, const Registry& registry, const ResourceNeeds& needs) {
  checked(source_graph(spec, registry), spec, registry, needs);
}

Prepared prepare(const CaseSpec& spec, const Registry& registry, const ResourceNeeds& needs) {
  return prepare(source_graph(spec, registry), spec, registry, needs);
}

Prepared prepare(Graph graph, const CaseSpec& spec, const Registry& registry,
                 const ResourceNeeds& needs) {
  Prepared prepared = checked(std::move(graph), spec, registry, needs);
  attach_stated_ranges(prepared.graph);
  if (prepared.precision == Precision::int8) {
    attach_ranges(prepared.graph,
                  observe_ranges(prepared.graph, *make_backend(spec, registry, Precision::f32)));
  }
  return prepared;
}

std::vector<LayerCheck> verify_with_outputs(CaseSpec spec, const Registry& registry) {
  const Prepared prepared = prepare(spec, registry, {.copies = 2});
  std::vector<LayerCheck> checks = verify_case(prepared);
  if (spec.has("fuse") || spec.has("dtype")) {
    spec.set("fuse", "false");
    spec.set("dtype", "f32");
    checks.push_back(verify_outputs(prepare(spec, registry), prepared));
  }
  return checks;
}

}  // namespace bench
