#include "harness/runtimes/runtimes.hpp"

#include <algorithm>

#include "harness/runtimes/added_delays.hpp"
#include "harness/runtimes/engine/runtime.hpp"
#include "harness/runtimes/google_benchmark/harness.hpp"
#include "harness/runtimes/llama_cpp/runtime.hpp"
#include "harness/runtimes/onnxruntime/runtime.hpp"
#include "harness/runtimes/openvino/runtime.hpp"
#include "harness/runtimes/programs/runtime.hpp"
#include "harness/runtimes/pytest/harness.hpp"
#include "harness/system/machine.hpp"
#include "reports/wording.hpp"

namespace bench {

// The last claims every case.
const std::vector<Runtime>& runtimes() {
  static const std::vector<Runtime> kRuntimes = {
      program_runtime(), llama::runtime(), openvino::runtime(), ort::runtime(), engine_runtime()};
  return kRuntimes;
}

const std::vector<HarnessKind>& harnesses() {
  static const std::vector<HarnessKind> kHarnesses = {gbench::harness(), pytest::harness()};
  return kHarnesses;
}

bool Runtime::takes(std::string_view option) const {
  return option == "name" || option == "threads" || std::ranges::count(options, option) > 0;
}

Path Runtime::find_library(const std::string& given, const Strings& variables) const {
  // A suite asks again for each of its cases, and an answer may cost a run of Python.
  static std::map<std::tuple<std::string_view, std::string, Strings>, Path> known;
  const auto named = variables.find(std::string(variable));
  std::string place = given.empty() && named != variables.end() ? named->second : given;
  if (const Path own = Path(place) / backend;
      !place.empty() && is_directory(own) && !exists(Path(place) / "lib"))
    place = own;
  const std::tuple key(backend, place, variables);
  if (!known.contains(key)) known.emplace(key, locate(place, variables));
  return known.at(key);
}

const Runtime* runtime_reading(const Path& model) {
  const auto own = std::find_if(runtimes().rbegin(), runtimes().rend(), [&](const Runtime& each) {
    return std::ranges::count(each.endings, model.extension().string()) > 0;
  });
  return own == runtimes().rend() ? nullptr : &*own;
}

bool is_model_name(const std::string& name) { return runtime_reading(name) != nullptr; }

std::string_view backend_for(const std::string& model) {
  const Runtime* own = runtime_reading(model);
  return own != nullptr && own->is_default ? own->backend : "";
}

const Runtime& runtime_of(const CaseSpec& spec) {
  return *std::ranges::find_if(runtimes(), [&](const Runtime& each) { return each.claims(spec); });
}

const Properties& backend_defaults(const std::string& backend) {
  const auto own = std::ranges::find(runtimes(), backend, &Runtime::backend);
  return (backend.empty() || own == runtimes().end() ? runtimes().back() : *own).defaults;
}

std::string flags_needed_for(std::string_view option) {
  std::string flags;
  for (const Runtime& runtime : runtimes()) {
    if (runtime.takes(option))
      flags += fmt::format("{}{}", flags.empty() ? "" : " or ", runtime.flag);
  }
  return flags;
}

void require_cores(const CaseSpec& spec) {
  const int cores = this_machine().cores;
  if (spec.threads() > cores)
    fail("--threads {} is more than the {} that this process may use. Try --threads all.",
         spec.threads(), counted(static_cast<size_t>(cores), "core"));
}

void require_own_options(const CaseSpec& spec) {
  const Runtime& runtime = runtime_of(spec);
  for (const auto& [name, value] : spec.request()) {
    // In a sweep over backends, --runtime is meant for the others.
    if (runtime.takes(name) || case_option(name).is_subject ||
        (name == "runtime" && runtime.takes("backend")))
      continue;
    throw Unsupported(
        runtime.refusal.empty()
            ? fmt::format("--{} needs {}.", name, flags_needed_for(name))
            : fmt::format("--{} does not go with {}{}.", name, runtime.flag, runtime.refusal));
  }
}

void check_case(const CaseSpec& spec, const Registry& registry, const ResourceNeeds& needs,
                const Strings& variables) {
  require_cores(spec);
  require_own_options(spec);
  const Runtime& runtime = runtime_of(spec);
  runtime.check(spec, registry, needs, variables);
  if (runtime.locate != nullptr) runtime.find_library(spec.text("runtime"), variables);
}

WorkerSpec current_worker(const CaseSpec& spec, const Strings& variables) {
  const Runtime& runtime = runtime_of(spec);
  WorkerSpec worker{&runtime, "the worker", program_path(), variables, spec.request()};
  worker.request.erase("runtime");
  if (runtime.locate != nullptr)
    worker.request["runtime"] = runtime.find_library(spec.text("runtime"), variables).string();
  if (runtime.configure != nullptr) runtime.configure(spec, worker);
  return worker;
}

WorkerSpec reference_worker(const ReferenceBuild& build, const WorkerSpec& head) {
  const Runtime& runtime = runtime_of(CaseSpec::from_request(build.config));
  WorkerSpec worker{.runtime = &runtime,
                    .title = "the reference build",
                    .program = build.program,
                    .variables = build.settings,
                    .request = build.config,
                    .libraries = build.libraries,
                    .is_reference = true,
                    .arguments = build.arguments};
  if (head.variables.contains("TMPDIR"))
    worker.variables.emplace("TMPDIR", head.variables.at("TMPDIR"));
  worker.request.erase("input");
  if (head.request.contains("input")) worker.request["input"] = head.request.at("input");
  if (runtime.configure_reference != nullptr) runtime.configure_reference(build, head, worker);
  return worker;
}

StartWorker workers_of(const WorkerSpec& spec, double timeout) {
  StartWorker start = spec.runtime->start(spec, timeout);
  if (spec.delays.empty() || spec.runtime->builds_graph) return start;
  return [start, delays = spec.delays](const Start& how) {
    return with_added_delays(start(how), delays);
  };
}

}  // namespace bench
