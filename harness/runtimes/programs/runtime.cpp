#include "harness/runtimes/programs/runtime.hpp"

#include "harness/runtimes/programs/program_worker.hpp"

namespace bench {
namespace {

void check_program(const CaseSpec& spec, const Registry& /*registry*/,
                   const ResourceNeeds& /*needs*/, const Strings& /*variables*/) {
  if (!spec.has("name")) fail("--cmd needs a --name, under which its baseline is stored.");
  if (spec.has("dir") && !is_directory(Path(spec.text("dir"))))
    fail("--dir names '{}', which is no folder.", spec.text("dir"));
}

void configure_program(const CaseSpec& spec, WorkerSpec& worker) {
  worker.title = "the command";
  worker.program.clear();
  configure_threads(spec, worker);
}

// It runs in today's folder, with those of today's variables that steer no library.
void configure_kept_program(const ReferenceBuild& build, const WorkerSpec& head,
                            WorkerSpec& worker) {
  worker.cores = head.cores;
  worker.open_thread_variables = head.open_thread_variables;
  const Strings todays = program_settings(head.variables);
  for (const auto& [name, value] : head.variables) {
    if (!todays.contains(name)) worker.variables.emplace(name, value);
  }
  worker.request["dir"] = (Path(property_text(head.request, "dir")) / build.subfolder).string();
}

}  // namespace

Runtime program_runtime() {
  return {.title = "your own program",
          .flag = "--cmd",
          .claims = [](const CaseSpec& spec) { return spec.has("cmd"); },
          .options = {"cmd", "dir", "build", "concurrency"},
          .refusal = "; your program decides that",
          .check = check_program,
          .configure = configure_program,
          .configure_reference = configure_kept_program,
          .start = program_workers,
          .runs_in_folder = true};
}

}  // namespace bench
