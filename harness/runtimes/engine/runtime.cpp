#include "harness/runtimes/engine/runtime.hpp"

#include "harness/runtimes/engine/engine_worker.hpp"
#include "harness/runtimes/models/outline.hpp"
#include "harness/runtimes/remote_worker.hpp"

namespace bench {

Runtime engine_runtime() {
  return {.title = "the built-in engine",
          .flag = "--backend onednn",
          .endings = {".onnx", ".json"},
          .claims = [](const CaseSpec& /*spec*/) { return true; },
          .options = {"net", "model", "problem", "shape", "backend", "input", "batch", "dtype",
                      "sequence", "density", "fuse", "stock-kernels", "train", "swap-weights",
                      "lookahead"},
          .model_files = models::files_of,
          .check = [](const CaseSpec& spec, const Registry& registry, const ResourceNeeds& needs,
                      const Strings& /*variables*/) { require_runnable(spec, registry, needs); },
          .start = [](const WorkerSpec& spec, double timeout) -> StartWorker {
            return [=](const Start& /*start*/) {
              return std::make_unique<RemoteWorker>(spec, timeout, start_bench(spec));
            };
          },
          .serve = [](const CaseSpec& spec, const Registry& registry, const Json& request,
                      Json& /*greeting*/) -> std::unique_ptr<Worker> {
            return std::make_unique<EngineWorker>(spec, registry,
                                                  EngineWorker::Options::from(request));
          },
          .builds_graph = true};
}

}  // namespace bench
