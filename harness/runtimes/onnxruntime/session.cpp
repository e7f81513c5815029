#include "harness/runtimes/onnxruntime/session.hpp"

#include <dlfcn.h>

#include <span>

#include "base/error.hpp"
#include "base/parsing.hpp"
#include "harness/cases/case_spec.hpp"

namespace bench::ort {
namespace {

constexpr std::array<Named<int>, 5> kOptimisations = {{{"disabled", kOptimiseNothing},
                                                       {"none", kOptimiseNothing},
                                                       {"basic", kOptimiseBasic},
                                                       {"extended", kOptimiseExtended},
                                                       {"all", kOptimiseAll}}};
constexpr std::array<Named<int>, 2> kExecutionModes = {
    {{"sequential", 0}, {"parallel", kParallelExecution}}};
constexpr std::array<Named<bool>, 4> kSwitches = {
    {{"true", true}, {"false", false}, {"1", true}, {"0", false}}};

using ApplyOption = std::function<OrtStatus*(const Api& api, OrtSessionOptions* options)>;

// Checks the option at once, and returns what applies it.
ApplyOption parse_option(const std::string& key, const std::string& value) {
  const auto call = [](auto entry, auto... arguments) -> ApplyOption {
    return [=](const Api& api, OrtSessionOptions* options) {
      return (api.*entry)(options, arguments...);
    };
  };
  // ONNX Runtime's own keys all have a dot.
  if (key.find('.') != std::string::npos)
    return call(&Api::AddSessionConfigEntry, key.c_str(), value.c_str());
  if (key == "graph_optimization")
    return call(&Api::SetSessionGraphOptimizationLevel,
                find_named(kOptimisations, value, key).value);
  if (key == "execution_mode")
    return call(&Api::SetSessionExecutionMode, find_named(kExecutionModes, value, key).value);
  if (key == "inter_op_threads")
    return call(&Api::SetInterOpNumThreads,
                static_cast<int>(parse_integer("runtime-option " + key, value, 1, 10'000)));
  if (key == "provider")
    return call(&Api::SessionOptionsAppendExecutionProvider, value.c_str(), nullptr, nullptr,
                size_t{0});
  if (key == "memory_pattern" || key == "cpu_arena") {
    if (find_named(kSwitches, value, key).value)
      return [](const Api& /*api*/, OrtSessionOptions* /*options*/) { return nullptr; };
    return call(key == "cpu_arena" ? &Api::DisableCpuMemArena : &Api::DisableMemPattern);
  }
  if (key != kCustomOpsOption)
    fail_unknown("--runtime-option", key,
                 {"graph_optimization", "execution_mode", "inter_op_threads", "memory_pattern",
                  "cpu_arena", "provider", kCustomOpsOption});
  return [value](const Api& api, OrtSessionOptions* options) {
    OrtStatus* status = nullptr;
    for (const std::string& path : split(value, ':')) {
      if (status == nullptr)
        status = api.RegisterCustomOpsLibrary_V2(options, absolute(Path(path)).c_str());
    }
    return status;
  };
}

const ApiBase& open_library(const Path& path) {
  void* const handle = ::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) fail("cannot load ONNX Runtime: {}.", ::dlerror());
  const auto get_base = reinterpret_cast<const ApiBase* (*)()>(::dlsym(handle, "OrtGetApiBase"));
  if (get_base == nullptr)
    fail("'{}' is not ONNX Runtime's library: it has no OrtGetApiBase.", path.string());
  return *get_base();
}

void* const* table_of(const ApiBase& base, const Path& path) {
  void* const* table = base.get_api(kApiVersion);
  if (table == nullptr)
    fail("'{}' is ONNX Runtime {}, and bench needs 1.16 or later.", path.string(),
         base.get_version());
  return table;
}

Owned<OrtSession> create_session(const Library& library, const SessionSettings& settings) {
  const Api& api = library.api();
  OrtSessionOptions* options = nullptr;
  library.check(api.CreateSessionOptions(&options));
  const Owned<OrtSessionOptions> owner(options, api.ReleaseSessionOptions);
  library.check(api.SetIntraOpNumThreads(options, settings.threads));
  for (const auto& [key, value] : settings.options)
    library.check(parse_option(key, value)(api, options));
  if (!settings.profile_prefix.empty())
    library.check(api.EnableProfiling(options, settings.profile_prefix.c_str()));
  if (!settings.optimised_model.empty()) {
    // The weights may be gigabytes, and are of no use.
    std::filesystem::create_symlink("/dev/null",
                                    settings.optimised_model.parent_path() / "weights");
    library.check(api.SetOptimizedModelFilePath(options, settings.optimised_model.c_str()));
    library.check(api.AddSessionConfigEntry(
        options, "session.optimized_model_external_initializers_file_name", "weights"));
  }
  OrtSession* session = nullptr;
  library.check(
      api.CreateSession(library.environment(), settings.model.c_str(), options, &session));
  return {session, api.ReleaseSession};
}

}  // namespace

void check_session_options(const Strings& options) {
  for (const auto& [key, value] : options) parse_option(key, value);
}

Library::Library(const Path& path) : Library(open_library(path), path) {}

Library::Library(const ApiBase& base, const Path& path)
    : version_(base.get_version()), api_{table_of(base, path)} {
  // Errors come back as statuses, so its log would only repeat them.
  check(api_.CreateEnv(kLogOnlyFatal, "bench", &environment_));
  check(api_.DisableTelemetryEvents(environment_));
  check(api_.GetAllocatorWithDefaultOptions(&allocator_));
}

void Library::check(OrtStatus* status) const {
  if (status == nullptr) return;
  const Owned<OrtStatus> owner(status, api_.ReleaseStatus);
  std::string message = api_.GetErrorMessage(status);
  message.erase(message.find_last_not_of(". \n") + 1);
  fail("ONNX Runtime {} says: {}.", version_, message);
}

Session::Session(const Library& library, const SessionSettings& settings)
    : library_(library), session_(create_session(library, settings)) {
  const Api& api = library.api();
  size_t count = 0;
  char* name = nullptr;
  library.check(api.SessionGetInputCount(session_.get(), &count));
  for (size_t at = 0; at < count; ++at) {
    OrtTypeInfo* type = nullptr;
    library.check(api.SessionGetInputTypeInfo(session_.get(), at, &type));
    const Owned<OrtTypeInfo> owner(type, api.ReleaseTypeInfo);
    const OrtTensorTypeAndShapeInfo* tensor = nullptr;
    library.check(api.CastTypeInfoToTensorInfo(type, &tensor));
    library.check(api.SessionGetInputName(session_.get(), at, library.allocator(), &name));
    inputs_.emplace_back(tensor == nullptr ? TensorInfo() : describe(tensor)).name =
        take_text(name);
    owned_.emplace_back(nullptr, api.ReleaseValue);
  }
  library.check(api.SessionGetOutputCount(session_.get(), &count));
  for (size_t at = 0; at < count; ++at) {
    library.check(api.SessionGetOutputName(session_.get(), at, library.allocator(), &name));
    outputs_.push_back(take_text(name));
    owned_.emplace_back(nullptr, api.ReleaseValue);
  }
  for (const TensorInfo& input : inputs_) input_names_.push_back(input.name.c_str());
  for (const std::string& output : outputs_) output_names_.push_back(output.c_str());
  input_values_.resize(inputs_.size());
  output_values_.resize(outputs_.size());
}

std::string Session::take_text(char* text) const {
  std::string copy = text;
  library_.check(library_.api().AllocatorFree(library_.allocator(), text));
  return copy;
}

TensorInfo Session::describe(const OrtTensorTypeAndShapeInfo* info) const {
  const Api& api = library_.api();
  int type = 0;
  size_t rank = 0;
  library_.check(api.GetTensorElementType(info, &type));
  library_.check(api.GetDimensionsCount(info, &rank));
  Shape shape(rank);
  std::vector<const char*> symbols(rank, "");
  library_.check(api.GetDimensions(info, shape.data(), rank));
  library_.check(api.GetSymbolicDimensions(info, symbols.data(), rank));
  return {"", models::element_type(type), shape, {symbols.begin(), symbols.end()}};
}

void* Session::set_input(size_t at, const Shape& shape) {
  const Api& api = library_.api();
  OrtValue* value = nullptr;
  library_.check(api.CreateTensorAsOrtValue(library_.allocator(), shape.data(), shape.size(),
                                            inputs_[at].type->number, &value));
  owned_[at].reset(value);
  input_values_[at] = value;
  void* elements = nullptr;
  if (inputs_[at].type->kind == models::ElementType::Kind::text) {
    const std::vector<const char*> texts(static_cast<size_t>(element_count(shape)),
                                         "the quick brown fox");
    library_.check(api.FillStringTensor(value, texts.data(), texts.size()));
  } else {
    library_.check(api.GetTensorMutableData(value, &elements));
  }
  return elements;
}

void Session::run() {
  const std::span results = std::span(owned_).subspan(inputs_.size());
  for (Owned<OrtValue>& result : results) result.reset();
  std::ranges::fill(output_values_, nullptr);
  library_.check(library_.api().Run(session_.get(), nullptr, input_names_.data(),
                                    input_values_.data(), inputs_.size(), output_names_.data(),
                                    outputs_.size(), output_values_.data()));
  for (size_t at = 0; at < results.size(); ++at) results[at].reset(output_values_[at]);
}

void Session::keep_as_request() {
  requests_.push_back(input_values_);
  for (size_t at = 0; at < inputs_.size(); ++at)
    kept_.emplace_back(owned_[at].release(), owned_[at].get_deleter());
}

void Session::serve(size_t request) {
  std::vector<OrtValue*> results(outputs_.size());
  library_.check(library_.api().Run(session_.get(), nullptr, input_names_.data(),
                                    requests_[request % requests_.size()].data(), inputs_.size(),
                                    output_names_.data(), outputs_.size(), results.data()));
  for (size_t at = 0; at < results.size(); ++at)
    owned_[inputs_.size() + at].get_deleter()(results[at]);
}

void Session::for_each_output(const models::OutputVisitor& visit) const {
  const Api& api = library_.api();
  for (OrtValue* value : output_values_) {
    // An optional output may be empty.
    int has_value = 0;
    int is_tensor = 0;
    if (value != nullptr) library_.check(api.HasValue(value, &has_value));
    if (has_value != 0) library_.check(api.IsTensor(value, &is_tensor));
    if (is_tensor == 0) continue;
    OrtTensorTypeAndShapeInfo* info = nullptr;
    library_.check(api.GetTensorTypeAndShape(value, &info));
    const Owned<OrtTensorTypeAndShapeInfo> owner(info, api.ReleaseTensorTypeAndShapeInfo);
    const TensorInfo tensor = describe(info);
    if (tensor.type == nullptr || tensor.type->load == nullptr) continue;
    void* elements = nullptr;
    library_.check(api.GetTensorMutableData(value, &elements));
    visit(tensor, elements);
  }
}

Path Session::end_profiling() {
  char* path = nullptr;
  library_.check(library_.api().SessionEndProfiling(session_.get(), library_.allocator(), &path));
  return take_text(path);
}

}  // namespace bench::ort
