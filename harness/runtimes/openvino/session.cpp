#include "harness/runtimes/openvino/session.hpp"

#include <span>

#include "base/error.hpp"
#include "harness/runtimes/models/analysis.hpp"

namespace bench::openvino {
namespace {

Strings properties_for(const CaseSpec& spec) {
  const int64_t streams = spec.number("concurrency");
  Strings properties = spec.pairs("runtime-option");
  // Unasked, it would take bf16 where the CPU has that, and bind its threads over the gate's head.
  properties.merge(Strings{{"INFERENCE_PRECISION_HINT", spec.text("dtype")},
                           {"INFERENCE_NUM_THREADS", std::to_string(spec.threads() * streams)},
                           {"ENABLE_CPU_PINNING", "NO"}});
  if (!properties.contains("PERFORMANCE_HINT"))
    properties.emplace("NUM_STREAMS", std::to_string(streams));
  properties["PERF_COUNT"] = "YES";
  return properties;
}

}  // namespace

Session::Session(const Library& library, const CaseSpec& spec, const models::Outline& outline)
    : library_(library), core_(library.make("ov_core_create", "ov_core_free")) {
  for (const auto& [key, value] : properties_for(spec))
    library.check(library.function<int(void*, const char*, ...)>("ov_core_set_property")(
        core_.get(), "CPU", key.c_str(), value.c_str()));
  model_ = library.make("ov_core_read_model", "ov_model_free", core_.get(),
                        models::model_path(spec).c_str(), "");
  const auto count = library.get<size_t>("ov_model_inputs_size", model_.get());
  for (size_t at = 0; at < count; ++at) {
    models::TensorInfo& input = inputs_.emplace_back(describe_input(at));
    if (outline.inputs.size() == count) std::tie(input.name, input.symbols) = outline.inputs[at];
    input.symbols.resize(input.shape.size());
  }
  tensors_.resize(count);
}

models::TensorInfo Session::describe_input(size_t at) const {
  const Handle port =
      library_.make("ov_model_const_input_by_index", "ov_output_const_port_free", model_.get(), at);
  models::TensorInfo input{
      fmt::format("input{}", at),
      library_.type_of(library_.get<int>("ov_port_get_element_type", port.get()))};
  if (char* name = nullptr;
      library_.function<int(void*, char**)>("ov_port_get_any_name")(port.get(), &name) == 0)
    input.name = library_.take_text(name);
  if (input.type == nullptr)
    fail(
        "the input '{}' has a type that bench cannot make for OpenVINO, such as text. Time the "
        "model from a program with --cmd.",
        input.name);
  auto shape = library_.get<CPartialShape>("ov_port_get_partial_shape", port.get());
  for (const CRange& extent : std::span(
           shape.extents, shape.extents == nullptr ? 0 : static_cast<size_t>(shape.rank.most)))
    input.shape.push_back(extent.least == extent.most ? extent.most : -1);
  library_.function<void(CPartialShape*)>("ov_partial_shape_free")(&shape);
  return input;
}

void Session::expect_shapes(const std::vector<Shape>& shapes, bool are_fixed) {
  std::vector<size_t> places;
  std::vector<std::vector<CRange>> extents(shapes.size());
  std::vector<CPartialShape> fixed;
  for (size_t at = 0; are_fixed && at < shapes.size(); ++at) {
    if (shapes[at] == inputs_[at].shape) continue;
    for (const int64_t extent : shapes[at]) extents[at].push_back({extent, extent});
    places.push_back(at);
    fixed.push_back({{std::ssize(shapes[at]), std::ssize(shapes[at])}, extents[at].data()});
  }
  if (!places.empty())
    library_.call("ov_model_reshape_by_port_indexes", model_.get(), places.data(), fixed.data(),
                  places.size());
  void* compiled = nullptr;
  library_.check(library_.function<int(void*, void*, const char*, size_t, void**, ...)>(
      "ov_core_compile_model")(core_.get(), model_.get(), "CPU", 0, &compiled));
  compiled_ = {compiled, library_.function<void(void*)>("ov_compiled_model_free")};
  request_ = new_request();
}

Handle Session::new_request() const {
  return library_.make("ov_compiled_model_create_infer_request", "ov_infer_request_free",
                       compiled_.get());
}

void* Session::set_input(size_t at, const Shape& shape) {
  Shape extents = shape;
  tensors_[at] =
      library_.make("ov_tensor_create", "ov_tensor_free", library_.code_of(*inputs_[at].type),
                    CShape{std::ssize(extents), extents.data()});
  library_.call("ov_infer_request_set_input_tensor_by_index", request_.get(), at,
                tensors_[at].get());
  return library_.get<void*>("ov_tensor_data", tensors_[at].get());
}

void Session::run() { library_.call("ov_infer_request_infer", request_.get()); }

void Session::keep_as_request() { kept_.push_back(tensors_); }

void Session::serve(size_t request) {
  std::unique_lock lock(idle_mutex_);
  if (idle_.empty()) idle_.push_back(new_request());
  Handle own = std::move(idle_.back());
  idle_.pop_back();
  lock.unlock();
  const std::vector<Handle>& tensors = kept_[request % kept_.size()];
  for (size_t at = 0; at < tensors.size(); ++at)
    library_.call("ov_infer_request_set_input_tensor_by_index", own.get(), at, tensors[at].get());
  library_.call("ov_infer_request_infer", own.get());
  lock.lock();
  idle_.push_back(std::move(own));
}

void Session::for_each_output(const models::OutputVisitor& visit) const {
  const auto count = library_.get<size_t>("ov_compiled_model_outputs_size", compiled_.get());
  for (size_t at = 0; at < count; ++at) {
    const Handle tensor = library_.make("ov_infer_request_get_output_tensor_by_index",
                                        "ov_tensor_free", request_.get(), at);
    auto shape = library_.get<CShape>("ov_tensor_get_shape", tensor.get());
    const models::TensorInfo info{
        "", library_.type_of(library_.get<int>("ov_tensor_get_element_type", tensor.get())),
        Shape(shape.extents, shape.extents + shape.rank)};
    library_.call("ov_shape_free", &shape);
    if (info.type != nullptr) visit(info, library_.get<void*>("ov_tensor_data", tensor.get()));
  }
}

std::vector<NodeCounter> Session::counters() const {
  auto list = library_.get<CCounters>("ov_infer_request_get_profiling_info", request_.get());
  std::vector<NodeCounter> nodes;
  for (const CCounter& node : std::span(list.nodes, list.count))
    nodes.push_back({node.name, node.op, node.kernel, node.real_us});
  library_.function<void(CCounters*)>("ov_profiling_info_list_free")(&list);
  return nodes;
}

std::string Session::property(const char* name) const {
  return library_.take_text(
      library_.get<char*>("ov_compiled_model_get_property", compiled_.get(), name));
}

// The C API hands out that graph, and has no function to look into it. Its handle points to the
// shared pointer that ov::serialize takes, whose other arguments became paths in 2026.
bool Session::save_executed_graph(const Path& file) const {
  const Handle graph =
      library_.make("ov_compiled_model_get_runtime_model", "ov_model_free", compiled_.get());
  const auto save = [&]<typename Name>(const char* symbol, const Name& xml, const Name& weights) {
    void* const serialize = library_.find(symbol);
    if (serialize != nullptr)
      reinterpret_cast<void (*)(void*, const Name&, const Name&, uint8_t)>(serialize)(
          graph.get(), xml, weights, 0);
    return serialize != nullptr;
  };
  const Path weights = Path(file).replace_extension(".bin");
  return save(
             "_ZN2ov9serializeERKSt10shared_ptrIKNS_5ModelEERKNSt10filesystem7__cxx114pathESA_NS_"
             "4pass9Serialize7VersionE",
             file, weights) ||
         save(
             "_ZN2ov9serializeERKSt10shared_ptrIKNS_5ModelEERKNSt7__cxx1112basic_stringIcSt11char_"
             "traitsIcESaIcEEESD_NS_4pass9Serialize7VersionE",
             file.string(), weights.string());
}

}  // namespace bench::openvino
