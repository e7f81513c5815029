#include "harness/runtimes/worker_spec.hpp"

#include <algorithm>
#include <ranges>

#include "base/digest.hpp"

namespace bench {

// Preloading wins over a search path that was linked into the program. The folder goes by its
// descriptor because the loader would split its real path at spaces and colons.
Descriptor preload_libraries(const WorkerSpec& spec, Launch& launch) {
  constexpr int kFolderDescriptor = 4;
  if (spec.libraries.empty()) return Descriptor();
  Descriptor folder = open_for_reading(spec.libraries[0].parent_path());
  const Path alias = fmt::format("/proc/self/fd/{}", kFolderDescriptor);
  launch.descriptors[kFolderDescriptor] = folder.get();
  if (spec.is_reference) launch.variables["LD_LIBRARY_PATH"] = alias;
  for (const Path& library :
       spec.libraries | std::views::take(std::min(spec.preloaded, spec.libraries.size())))
    launch.variables["LD_PRELOAD"] += " " + (alias / library.filename()).string();
  return folder;
}

void require_own_libraries(const WorkerSpec& spec, const std::vector<Path>& loaded) {
  if (!spec.is_reference || spec.libraries.empty()) return;
  const Path folder = std::filesystem::weakly_canonical(spec.libraries[0].parent_path());
  for (const Path& library : loaded) {
    const auto copy = std::ranges::find(spec.libraries, library.filename(), &Path::filename);
    // A dlopen by absolute path cannot be redirected, and does no harm while the bytes are the
    // same.
    if (copy != spec.libraries.end() &&
        (library.parent_path() == folder || equivalent(library, *copy) ||
         digest_of_file(library) == digest_of_file(*copy)))
      continue;
    throw WorkerFailure(
        spec, fmt::format("loaded '{}', which is not its own copy and could hide a regression.",
                          library.string()));
  }
}

void WorkerSpec::move_to(const Trees& new_trees) {
  trees = new_trees;
  for (const auto& [name, value] : trees.redirect(variables)) {
    if (value != variables[name]) unredirected.emplace(name, std::exchange(variables[name], value));
  }
}

}  // namespace bench
