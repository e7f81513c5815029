#pragma once

#include "baselines/formats/format.hpp"
#include "harness/cases/case_spec.hpp"
#include "harness/engine/registry.hpp"
#include "harness/runtimes/worker.hpp"
#include "harness/runtimes/worker_spec.hpp"

namespace bench {

// What a command needs of the machine.
struct ResourceNeeds {
  int copies = 1;
  int64_t kept_iterations = 0;
};

// One way to run a case. Each has a folder here, and a row in runtimes.cpp.
struct Runtime {
  // For the help and for messages: "ONNX Runtime", and "--backend onnxruntime".
  std::string_view title;
  std::string_view flag;
  // Its value of --backend, if it has one of its own.
  std::string_view backend{};
  // Of the model files that it reads, and whether it runs them when no --backend is given.
  std::vector<std::string_view> endings{};
  bool is_default = false;
  // Whether a case is one of its own. The first row that says so has it.
  bool (*claims)(const CaseSpec& spec) = nullptr;
  // The CASE options that it takes, beside --name and --threads.
  std::vector<std::string_view> options{};
  // Ends the sentence that refuses any other. Without it, the sentence names the flag that the
  // option needs.
  std::string_view refusal{};
  // Those that are not the option table's.
  Properties defaults{};

  // For one that --runtime names: the real path of its library, or an error that says how to get
  // one. Results give its version under `title`, and ci/workflows/run installs the version that it
  // finds under @`backend`@.
  Path (*locate)(const std::string& given, const Strings& variables) = nullptr;
  // What stands in for --runtime.
  std::string_view variable{};
  // All the files that a model consists of, itself first. Empty where they are not known.
  std::vector<Path> (*model_files)(const Path& model) = nullptr;
  // Throws if the case cannot run, and Unsupported if a sweep should skip it.
  void (*check)(const CaseSpec& spec, const Registry& registry, const ResourceNeeds& needs,
                const Strings& variables) = nullptr;
  // These complete the worker of today's code, and that of a kept build. Either may be null.
  void (*configure)(const CaseSpec& spec, WorkerSpec& worker) = nullptr;
  void (*configure_reference)(const ReferenceBuild& build, const WorkerSpec& head,
                              WorkerSpec& worker) = nullptr;
  StartWorker (*start)(const WorkerSpec& spec, double timeout) = nullptr;
  // Inside `bench worker`: makes the case ready, and may add to the greeting. Null if bench is not
  // the worker.
  std::unique_ptr<Worker> (*serve)(const CaseSpec& spec, const Registry& registry,
                                   const Json& request, Json& greeting) = nullptr;

  // Whether bench builds the graph itself, and so can run it in this process, verify it and delay
  // its layers.
  bool builds_graph = false;
  // Whether it runs in the user's folder, and may use any file there.
  bool runs_in_folder = false;
  // Whether runners have no other source for it, where not every version is to be had.
  bool is_only_on_conda_forge = false;
  bool needs_compiler = false;

  bool takes(std::string_view option) const;

  // With locate(). A folder may hold several runtimes, each in a subfolder named as its backend.
  Path find_library(const std::string& given, const Strings& variables) const;
};

}  // namespace bench
