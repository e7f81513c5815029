#include "harness/runtimes/openvino/runtime.hpp"

#include "baselines/formats/json.hpp"
#include "harness/runtimes/libraries.hpp"
#include "harness/runtimes/models/outline.hpp"
#include "harness/runtimes/openvino/library.hpp"
#include "harness/runtimes/openvino/worker.hpp"
#include "harness/system/machine.hpp"

namespace bench::openvino {
namespace {

constexpr std::string_view kBackend = "openvino";
constexpr std::string_view kFile = "libopenvino_c.so";

// In the layouts of conda, of Intel's archives, of a build of its source and of pip.
Path library_of(const Path& prefix) {
  return library_under(
      prefix, kFile, {"runtime/lib/intel64", "runtime/lib/aarch64", "bin/intel64/Release", "libs"});
}

Path locate(const std::string& given, const Strings& variables) {
  const Path path = given;
  if (is_regular_file(path) && path.filename().string().starts_with(kFile)) return canonical(path);
  Path library = given.empty() ? system_library(kFile, variables) : library_of(path);
  if (library.empty()) {
    const Path python = is_directory(path) ? path / "bin/python3" : path;
    const bool is_python = given.empty() || python.filename().string().starts_with("python");
    const Path package =
        is_python ? python_package_of(given.empty() ? "python3" : python, "openvino", variables)
                  : "";
    if (!package.empty()) library = library_of(package);
  }
  if (library.empty())
    fail(
        "found no OpenVINO in {}. Get one with `micromamba create -p ov -c conda-forge "
        "libopenvino-{}-cpu-plugin libopenvino-{{onnx,ir,tensorflow-lite}}-frontend` and give "
        "--runtime ov, or with `pip install openvino`.",
        given.empty() ? "$BENCH_OPENVINO, the loader's folders or python3's packages"
                      : "'" + given + "'",
        kIsArm ? "arm" : "intel");
  return library;
}

void check(const CaseSpec& spec, const Registry& /*registry*/, const ResourceNeeds& /*needs*/,
           const Strings& /*variables*/) {
  if (!spec.has("model"))
    throw Unsupported(
        "--backend openvino runs an ONNX, IR or TensorFlow Lite file. Give one with --model.");
  if (spec.text("dtype") == "int8")
    throw Unsupported(
        "OpenVINO computes in int8 only where the file is quantised. Give it such a file, without "
        "--dtype.");
  open_for_reading(spec.text("model"));
}

// Preloaded, its Protocol Buffers would take the place of bench's own.
void use_kept_runtime(const ReferenceBuild& build, const WorkerSpec& head, WorkerSpec& worker) {
  use_kept_libraries(build, head, worker);
  const auto own =
      std::ranges::find(build.libraries, Path(property_text(worker.request, "runtime")));
  worker.preloaded = static_cast<size_t>(own - build.libraries.begin());
}

StartWorker start(const WorkerSpec& given, double timeout) {
  WorkerSpec spec = given;
  spec.binds_own_threads =
      property_text(given.request, "runtime-option").find("ENABLE_CPU_PINNING=YES") !=
      std::string::npos;
  if (!spec.is_reference) return remembering_workers(spec, timeout);
  // It looks for its plugins beside its library's real file, and a store holds links.
  const auto copies = std::make_shared<ScratchFolder>();
  for (Path& library : spec.libraries) {
    const Path copy = copies->path() / library.filename();
    copy_file(library, copy);
    if (library == property_text(given.request, "runtime")) spec.request["runtime"] = copy.string();
    library = copy;
  }
  return [copies, workers = remembering_workers(spec, timeout)](const Start& how) {
    return workers(how);
  };
}

std::unique_ptr<Worker> serve(const CaseSpec& spec, const Registry& /*registry*/,
                              const Json& request, Json& greeting) {
  const std::string analysis = remembered(request, greeting, [&] {
    return models::analyse_apart(kLibraryName, [&] { return analyse_model(spec); });
  });
  return make_worker(spec, models::read_analysis(analysis), request.value("warmup", 2));
}

}  // namespace

Runtime runtime() {
  return {.title = kLibraryName,
          .flag = "--backend openvino",
          .backend = kBackend,
          .endings = {".onnx", ".xml", ".tflite"},
          .claims = [](const CaseSpec& spec) { return spec.text("backend") == kBackend; },
          .options = {"model", "shape", "backend", "runtime", "runtime-option", "input", "batch",
                      "dtype", "sequence", "concurrency"},
          .refusal = ", which compiles the file in its own way",
          .defaults = {{"sequence", int64_t{0}}},
          .locate = locate,
          .variable = "BENCH_OPENVINO",
          .model_files = models::files_of,
          .check = check,
          .configure = preload_own_libraries,
          .configure_reference = use_kept_runtime,
          .start = start,
          .serve = serve};
}

}  // namespace bench::openvino
