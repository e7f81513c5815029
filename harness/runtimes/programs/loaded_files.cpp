#include "harness/runtimes/programs/loaded_files.hpp"

#include <fmt/ranges.h>

#include "baselines/judge/causes.hpp"
#include "reports/explanations.hpp"

namespace bench {

Path own_folder(const WorkerSpec& spec) {
  return canonical(absolute(Path(property_text(spec.request, "dir")) / "."));
}

// `pip install` in one checkout changes a shared environment for both.
void require_own_sources(const WorkerSpec& spec, const ProgramReport& report) {
  for (const std::string& source : report.sources) {
    if (spec.trees.twin_of(source))
      throw OtherSidesFiles(
          spec, fmt::format("runs code from '{}', which is the other side's, so a pass would "
                            "mean nothing. Install your package again, and let the build "
                            "command make an environment inside each checkout.",
                            source));
  }
  for (const std::string& file : report.data) require_own_data(spec, file);
}

// An absolute path leads both sides to one checkout's file. That hides a change only if this side
// has another.
void require_own_data(const WorkerSpec& spec, const Path& file) {
  const std::optional<Path> twin = spec.trees.twin_of(canonical(file));
  if (twin && is_regular_file(*twin) && !have_same_bytes(*twin, file))
    throw OtherSidesFiles(
        spec, fmt::format("reads '{}', which is the other side's, so a pass would mean nothing. "
                          "Name that file by a relative path.",
                          file.string()));
}

std::set<std::string> note_builds(const WorkerSpec& spec, const ProcessImage& image,
                                  CaseInfo& info) {
  const std::string own = (own_folder(spec) / "").string();
  std::set<std::string> rebuilt;
  Strings ids;
  const auto note = [&](const std::string& name, const Path& file) {
    ids[name] += build_id_of(file);
    if (spec.program.empty() && file.string().starts_with(own)) rebuilt.insert(name);
  };
  note("program", image.program);
  for (const Path& library : std::set(image.libraries.begin(), image.libraries.end()))
    note(library.filename(), library);
  info.environment.build_ids.merge(ids);
  return rebuilt;
}

// Whatever changed in place reaches the reference too, which would then be the head over again.
// Another CPU may make it load other libraries, so only the user's own code must all be there.
void require_as_recorded(const WorkerSpec& spec, const CaseInfo& now,
                         const std::set<std::string>& rebuilt) {
  if (!spec.recorded) return;
  CaseInfo before;
  CaseInfo after;
  const CaseInfo& recorded = *spec.recorded;
  before.environment.libraries = recorded.environment.libraries;
  for (const auto& [name, version] : recorded.environment.libraries)
    after.environment.libraries.emplace(
        name, now.environment.libraries.contains(name) ? now.environment.libraries.at(name) : "");
  for (const auto& [name, id] : recorded.environment.build_ids) {
    const auto found = now.environment.build_ids.find(name);
    if (rebuilt.contains(name) ||
        (found == now.environment.build_ids.end() && !name.ends_with(".py")))
      continue;
    before.environment.build_ids[name] = id;
    after.environment.build_ids[name] =
        found == now.environment.build_ids.end() ? "" : found->second;
  }
  const std::vector<Cause> changes = describe_differences(before, after);
  if (changes.empty()) return;
  throw WorkerFailure(spec,
                      fmt::format("is not what the baseline was recorded with ({}). That changed "
                                  "in place or was not committed, so the two sides are no pair.",
                                  fmt::join(cause_texts(changes), "; ")));
}

}  // namespace bench
