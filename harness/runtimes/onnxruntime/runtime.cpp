#include "harness/runtimes/onnxruntime/runtime.hpp"

#include <algorithm>

#include "baselines/formats/json.hpp"
#include "harness/runtimes/libraries.hpp"
#include "harness/runtimes/models/outline.hpp"
#include "harness/runtimes/onnxruntime/analysis.hpp"
#include "harness/runtimes/onnxruntime/locate.hpp"
#include "harness/runtimes/onnxruntime/ort_worker.hpp"

namespace bench::ort {
namespace {

constexpr std::string_view kBackend = "onnxruntime";

void check(const CaseSpec& spec, const Registry& /*registry*/, const ResourceNeeds& /*needs*/,
           const Strings& /*variables*/) {
  if (!spec.has("model"))
    throw Unsupported("--backend onnxruntime runs an ONNX file. Give one with --model.");
  open_for_reading(spec.text("model"));
  check_session_options(spec.pairs("runtime-option"));
}

StartWorker start(const WorkerSpec& given, double timeout) {
  WorkerSpec spec = given;
  spec.binds_own_threads =
      property_text(given.request, "runtime-option").find("thread_affinities") != std::string::npos;
  return remembering_workers(spec, timeout);
}

std::unique_ptr<Worker> serve(const CaseSpec& spec, const Registry& /*registry*/,
                              const Json& request, Json& greeting) {
  const std::string analysis = remembered(request, greeting, [&] {
    return models::analyse_apart(kLibraryName, [&] { return analyse_model(spec); });
  });
  // Its second run is the first to use the memory that the first one planned.
  return make_worker(spec, models::read_analysis(analysis), request.value("warmup", 2));
}

}  // namespace

Runtime runtime() {
  return {.title = kLibraryName,
          .flag = "--backend onnxruntime",
          .backend = kBackend,
          .endings = {".onnx", ".ort"},
          .claims = [](const CaseSpec& spec) { return spec.text("backend") == kBackend; },
          .options = {"model", "shape", "backend", "runtime", "runtime-option", "input", "batch",
                      "sequence", "concurrency"},
          .refusal = ", which runs the file as it is",
          // Its cases have no usual length, so any that is given counts.
          .defaults = {{"sequence", int64_t{0}}},
          .locate = locate_library,
          .variable = "BENCH_RUNTIME",
          .model_files = models::files_of,
          .check = check,
          .configure = preload_own_libraries,
          .configure_reference = use_kept_libraries,
          .start = start,
          .serve = serve};
}

}  // namespace bench::ort
