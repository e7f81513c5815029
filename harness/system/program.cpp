#include "harness/system/program.hpp"

#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "base/digest.hpp"
#include "base/placeholders.hpp"
#include "harness/system/machine.hpp"
#include "harness/system/process_image.hpp"
#include "harness/system/source_origin.hpp"

namespace bench {
namespace {

bool leaves_out_digests = false;

struct LoadedObject {
  // Empty for the program itself.
  Path path;
  std::string build_id;
};

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

int note_object(dl_phdr_info* info, size_t /*size*/, void* objects) {
  LoadedObject object{info->dlpi_name, ""};
  for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
    if (segment.p_type != PT_NOTE || !object.build_id.empty()) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers.
    const auto* notes = reinterpret_cast<const unsigned char*>(info->dlpi_addr + segment.p_vaddr);
    object.build_id = build_id_in({notes, segment.p_memsz}, std::max<size_t>(segment.p_align, 4));
  }
  if (!is_c_library(object.path))
    static_cast<std::vector<LoadedObject>*>(objects)->push_back(object);
  return 0;
}

std::vector<LoadedObject> loaded_objects() {
  std::vector<LoadedObject> objects;
  ::dl_iterate_phdr(note_object, &objects);
  return objects;
}

}  // namespace

std::string program_version() { return source_origin().version; }

Path program_path() {
  static const Path kPath = std::filesystem::read_symlink("/proc/self/exe");
  return kPath;
}

std::vector<Path> loaded_libraries() {
  std::vector<Path> libraries;
  for (const LoadedObject& object : loaded_objects()) {
    if (object.path.empty()) continue;
    const Path folder = std::filesystem::absolute(object.path).parent_path();
    libraries.push_back(std::filesystem::weakly_canonical(folder) / object.path.filename());
  }
  return libraries;
}

Strings steering_settings(Strings variables) {
  std::erase_if(variables, [](const auto& variable) {
    return variable.first == kTelemetrySwitch ||
           !starts_with_any(variable.first, {"OMP_", "GOMP_", "KMP_", "ONEDNN_", "DNNL_", "MKLDNN_",
                                             "ORT_", "GGML_", "OV_CPU_", "BENCH_EIGEN_", "MALLOC_",
                                             "TCMALLOC_", "GLIBC_TUNABLES"});
  });
  return variables;
}

Environment machine_environment() {
  const Machine& machine = this_machine();
  return {.facts = {{"cpu", machine.cpu},
                    {"instruction_sets", machine.instruction_sets},
                    {"cores", int64_t{machine.cores}}}};
}

void describe_briefly() { leaves_out_digests = true; }

Environment describe_environment() {
  Environment environment = machine_environment();
  environment.facts["bench"] = program_version();
  environment.facts["compiler"] = std::string(BENCH_COMPILER);
  environment.facts["build_flags"] = std::string(BENCH_BUILD_FLAGS);
  environment.settings = values_to_keep(steering_settings(process_variables()));
  for (const auto& [path, build_id] : loaded_objects()) {
    if (build_id.empty() && leaves_out_digests) continue;
    environment.build_ids[path.empty() ? "program" : path.filename()] =
        build_id.empty() ? digest_of_file(path.empty() ? program_path() : path) : build_id;
  }
  return environment;
}

}  // namespace bench
