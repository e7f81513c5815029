#include "harness/runtimes/onnxruntime/runtime.hpp"

#include <algorithm>

#include "baselines/formats/json.hpp"
#include "harness/runtimes/onnxruntime/analysis.hpp"
#include "harness/runtimes/onnxruntime/locate.hpp"
#include "harness/runtimes/onnxruntime/ort_worker.hpp"
#include "harness/runtimes/remote_worker.hpp"

namespace bench::ort {
namespace {

constexpr std::string_view kBackend = "onnxruntime";
// In the greeting of a side's first worker, and in the requests to its later ones.
constexpr const char* kAnalysisKey = "survey";

void check(const CaseSpec& spec, const Registry& /*registry*/, const ResourceNeeds& /*needs*/,
           const Strings& variables) {
  if (!spec.has("model"))
    throw Unsupported("--backend onnxruntime runs an ONNX file. Give one with --model.");
  open_for_reading(spec.text("model"));
  check_session_options(spec.pairs("runtime-option"));
  locate_library(spec.text("runtime"), variables);
}

void configure(const CaseSpec& /*spec*/, WorkerSpec& worker) {
  worker.libraries =
      libraries_to_preload(property_text(worker.request, "runtime"), worker.variables);
}

// The runtime and its custom operators are among the kept libraries.
void use_kept_libraries(const ReferenceBuild& build, const WorkerSpec& /*head*/,
                        WorkerSpec& worker) {
  CaseSpec spec = CaseSpec::from_request(worker.request);
  spec.change_paths([&](const CaseOption& /*option*/, const std::string& path) {
    const auto copy = std::ranges::find(build.libraries, Path(path).filename(), &Path::filename);
    return copy == build.libraries.end() ? path : copy->string();
  });
  worker.request = spec.request();
}

StartWorker start(const WorkerSpec& given, double timeout) {
  const auto spec = std::make_shared<WorkerSpec>(given);
  spec->binds_own_threads =
      property_text(given.request, "runtime-option").find("thread_affinities") != std::string::npos;
  return [spec, timeout](bool /*afresh*/) {
    // Its profiler needs files, which a killed worker could not remove.
    auto worker =
        std::make_unique<RemoteWorker>(*spec, timeout, start_bench(*spec, Scratch::removed));
    if (const Strings& extras = worker->greeting().extras; extras.contains(kAnalysisKey))
      spec->extras[kAnalysisKey] = extras.at(kAnalysisKey);
    return worker;
  };
}

std::unique_ptr<Worker> serve(const CaseSpec& spec, const Registry& /*registry*/,
                              const Json& request, Json& greeting) {
  const std::string analysis = request.contains(kAnalysisKey)
                                   ? request[kAnalysisKey].get<std::string>()
                                   : analyse_model(spec);
  greeting[kAnalysisKey] = analysis;
  // Its second run is the first to use the memory that the first one planned.
  return make_worker(spec, analysis, request.value("warmup", 2));
}

}  // namespace

Runtime runtime() {
  return {.title = kLibraryName,
          .flag = "--backend onnxruntime",
          .backend = kBackend,
          .claims = [](const CaseSpec& spec) { return spec.text("backend") == kBackend; },
          .options = {"model", "shape", "backend", "runtime", "runtime-option", "input", "batch",
                      "sequence", "concurrency"},
          .refusal = ", which runs the file as it is",
          // Its cases have no usual length, so any that is given counts.
          .defaults = {{"sequence", int64_t{0}}},
          .locate = locate_library,
          .check = check,
          .configure = configure,
          .configure_reference = use_kept_libraries,
          .start = start,
          .serve = serve};
}

}  // namespace bench::ort
