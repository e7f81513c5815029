#pragma once

#include <functional>

#include "base/files.hpp"
#include "baselines/model/result.hpp"
#include "harness/runtimes/models/session.hpp"
#include "harness/runtimes/onnxruntime/c_api.hpp"

namespace bench::ort {

using models::TensorInfo;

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

// Each run frees the outputs of the last, as a caller's loop would.
class Session final : public models::ServingSession {
 public:
  Session(const Library& library, const SessionSettings& settings);

  const std::vector<TensorInfo>& inputs() const override { return inputs_; }
  void* set_input(size_t at, const Shape& shape) override;
  void run() override;
  void keep_as_request() override;
  void serve(size_t request) override;
  void for_each_output(const models::OutputVisitor& visit) const override;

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
