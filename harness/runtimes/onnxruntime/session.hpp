#pragma once

#include <functional>

#include "base/files.hpp"
#include "baselines/model/result.hpp"
#include "harness/runtimes/onnxruntime/c_api.hpp"
#include "harness/runtimes/onnxruntime/elements.hpp"
#include "ops/tensor.hpp"

namespace bench::ort {

// One ONNX Runtime, loaded for the life of the process.
class Library {
 public:
  explicit Library(const Path& path);

  const Api& api() const { return api_; }
  const std::string& version() const { return version_; }
  OrtEnv* environment() const { return environment_; }
  OrtAllocator* allocator() const { return allocator_; }

  // Throws the status's message, if there is one.
  void check(OrtStatus* status) const;

 private:
  explicit Library(const ApiBase& base, const Path& path);

  std::string version_;
  Api api_;
  OrtEnv* environment_ = nullptr;
  OrtAllocator* allocator_ = nullptr;
};

template <typename Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

struct TensorInfo {
  std::string name{};
  // Null for a sequence, a map or an optional value.
  const ElementType* type = nullptr;
  // An open axis is negative, and may have a symbol.
  Shape shape{};
  std::vector<std::string> symbols{};
};

// Throws on a key or a value of --runtime-option that means nothing.
void check_session_options(const Strings& options);

struct SessionSettings {
  Path model{};
  int threads = 1;
  // Those of --runtime-option.
  Strings options{};
  // If set, the profiler runs from the start and writes a file whose name begins so.
  Path profile_prefix{};
  // If set, the optimised graph is saved there, without its larger weights.
  Path optimised_model{};
};

class Session {
 public:
  Session(const Library& library, const SessionSettings& settings);

  const std::vector<TensorInfo>& inputs() const { return inputs_; }

  // Gives the input a tensor of this shape, and returns its elements. Strings are filled in.
  void* set_input(size_t at, const Shape& shape);

  // Frees the last run's outputs, as a caller's loop would, and runs.
  void run();

  // Adds the inputs as they are now to the requests.
  void keep_as_request();

  // Runs one of those, counting round and round, and frees its outputs. Any thread may call it.
  void serve(size_t request) const;

  // Of the last run, for the outputs that are tensors of numbers.
  void for_each_output(
      const std::function<void(const TensorInfo& info, const void* elements)>& visit) const;

  // Switches the profiler off for good, and returns its file.
  Path end_profiling();

 private:
  TensorInfo describe(const OrtTensorTypeAndShapeInfo* info) const;
  std::string take_text(char* text) const;

  const Library& library_;
  Owned<OrtSession> session_;
  std::vector<TensorInfo> inputs_;
  std::vector<std::string> outputs_;
  std::vector<Owned<OrtValue>> owned_;
  // As Run() takes them.
  std::vector<const char*> input_names_;
  std::vector<const char*> output_names_;
  std::vector<const OrtValue*> input_values_;
  std::vector<OrtValue*> output_values_;
  std::vector<Owned<OrtValue>> kept_;
  std::vector<std::vector<const OrtValue*>> requests_;
};

}  // namespace bench::ort
