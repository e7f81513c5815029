#include "harness/runtimes/llama_cpp/runtime.hpp"

#include "base/digest.hpp"
#include "baselines/formats/json.hpp"
#include "harness/runtimes/libraries.hpp"
#include "harness/runtimes/llama_cpp/installation.hpp"
#include "harness/runtimes/llama_cpp/worker.hpp"

namespace bench::llama {
namespace {

constexpr std::array<std::string_view, 7> kOptions = {"flash_attn", "type_k", "type_v", "n_ubatch",
                                                      "n_ctx",      "mmap",   "repack"};

void check(const CaseSpec& spec, const Registry& /*registry*/, const ResourceNeeds& /*needs*/,
           const Strings& /*variables*/) {
  if (!spec.has("model"))
    throw Unsupported("--backend llama.cpp runs a GGUF file. Give one with --model.");
  model_files(spec.text("model"));
  for (const auto& option : spec.pairs("runtime-option")) {
    if (std::ranges::count(kOptions, option.first) == 0)
      fail_unknown("--runtime-option", option.first, {kOptions.begin(), kOptions.end()});
  }
}

std::unique_ptr<Worker> serve(const CaseSpec& spec, const Registry& /*registry*/,
                              const Json& request, Json& greeting) {
  const std::string digest = remembered(
      request, greeting, [&] { return digest_of_files(model_files(spec.text("model"))); });
  return make_worker(spec, digest, request.value("warmup", 1));
}

// Before it is ready, a worker reads gigabytes and fills its cache, and says nothing meanwhile.
StartWorker start(const WorkerSpec& spec, double timeout) {
  constexpr double kLongestSilence = 1800;
  return remembering_workers(spec, std::max(timeout, kLongestSilence));
}

}  // namespace

Runtime runtime() {
  return {.title = kLibraryName,
          .flag = "--backend llama.cpp",
          .backend = kLibraryName,
          .endings = {".gguf"},
          .is_default = true,
          .claims = [](const CaseSpec& spec) { return spec.text("backend") == kLibraryName; },
          .options = {"model", "backend", "runtime", "runtime-option", "prompt", "generate",
                      "sequence"},
          .refusal = ", whose cases are sized by --prompt, --generate and --sequence",
          .defaults = {{"sequence", int64_t{0}}},
          .locate = locate_library,
          .variable = "BENCH_LLAMA_CPP",
          .model_files = model_files,
          .check = check,
          .configure = preload_own_libraries,
          .configure_reference = use_kept_libraries,
          .start = start,
          .serve = serve,
          .is_only_on_conda_forge = true,
          .needs_compiler = true};
}

}  // namespace bench::llama
