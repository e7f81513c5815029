#include "harness/sampling/identity.hpp"

#include <unistd.h>

#include <boost/algorithm/string/erase.hpp>

#include "baselines/store/store.hpp"
#include "harness/runtimes/runtime.hpp"
#include "harness/system/ignored_files.hpp"
#include "harness/system/program.hpp"

namespace bench {
namespace {

bool were_asked_the_same(const WorkerSpec& a, const WorkerSpec& b) {
  const auto options = [](Properties request) {
    for (const char* location : {"model", "dir", "build"}) request.erase(location);
    return request;
  };
  const auto folder = [](const WorkerSpec& side) {
    return side.runtime->runs_in_folder
               ? canonical(absolute(Path(".") / property_text(side.request, "dir")))
                     .lexically_relative(side.trees.own)
               : Path();
  };
  return a.runtime == b.runtime && options(a.request) == options(b.request) &&
         folder(a) == folder(b) && a.variables_as_given() == b.variables_as_given();
}

// A build writes its checkout's path into small files, as into those of a virtual environment.
bool have_same_content(const Trees& trees, const Path& file, const Path& twin) {
  constexpr uintmax_t kSmall = 1 << 16;
  return have_same_bytes(file, twin) ||
         (std::max(file_size(file), file_size(twin)) < kSmall &&
          boost::erase_all_copy(read_file(file), trees.own.string()) ==
              boost::erase_all_copy(read_file(twin), trees.other.string()));
}

// Holds what one side touched against the other side's checkout.
class TouchedFiles {
 public:
  TouchedFiles(Trees trees, const Accesses& own, const Accesses& other)
      : trees_(std::move(trees)), own_(own), other_(other) {}

  bool are_unchanged() const {
    const std::string top = trees_.own.string() + '/';
    // A name is mapped as it was written, since a link on its way may be what changed.
    const auto is_same = [&](const Path& name) {
      const std::string text = name.string() + '/';
      return !text.starts_with(top) || !trees_.is_own(name.parent_path() / "file") ||
             is_same_entry(name, trees_.other.string() + name.string().substr(top.size() - 1));
    };
    return std::ranges::all_of(own_.names, is_same) && std::ranges::all_of(own_.read, is_same) &&
           std::ranges::all_of(own_.listed, [&](const Path& folder) {
             return !trees_.is_own(folder) ||
                    has_same_entries(folder.lexically_relative(trees_.own));
           });
  }

 private:
  bool is_same_entry(const Path& name, const Path& twin_name) const {
    std::error_code ignored;
    const Path file = weakly_canonical(name, ignored);
    const Path twin = weakly_canonical(twin_name, ignored);
    if (file == twin) return true;
    if (trees_.twin_of(twin).value_or(Path()) / "" != file / "") return false;
    const auto type = status(file, ignored).type();
    // What a run has changed no longer shows what the run found.
    if (own_.changes(file) || other_.changes(twin))
      return own_.created.contains(file) &&
             (other_.created.contains(twin) || !exists(twin, ignored));
    if (type != status(twin, ignored).type()) return false;
    return type != std::filesystem::file_type::regular ||
           (::access(file.c_str(), X_OK) == ::access(twin.c_str(), X_OK) &&
            have_same_content(trees_, file, twin));
  }

  // A working checkout gathers things that git ignores. Those count once something touches them.
  bool has_same_entries(const Path& folder) const {
    for (const size_t side : {0U, 1U}) {
      const Trees trees = side == 0 ? trees_ : trees_.swapped();
      for (const Path& each : entries_of(trees.own / folder)) {
        const Path entry = (folder / each.filename()).lexically_normal();
        std::error_code ignored;
        if (exists(symlink_status(trees.other / entry, ignored)) ||
            entry.filename() == "__pycache__" ||
            (side == 0 ? own_ : other_).created.contains(trees.own / entry))
          continue;
        if (!ignored_.contains(side)) ignored_.emplace(side, trees.own);
        if (!ignored_.at(side).has(entry) || ignored_.at(side).was_built(entry)) return false;
      }
    }
    return true;
  }

  Trees trees_;
  const Accesses& own_;
  const Accesses& other_;
  // Git is asked only once they are needed.
  mutable std::map<size_t, IgnoredFiles> ignored_;
};

// A build may install each side in a place of its own, outside the checkouts.
std::set<Path> outside_inputs(const Trees& trees, const Accesses& run) {
  std::set<Path> files = run.inputs();
  std::erase_if(files, [&](const Path& file) {
    return is_inside(file, trees.own) || is_inside(file, trees.other);
  });
  return files;
}

}  // namespace

bool have_identical_models(const WorkerSpec& base, const WorkerSpec& head) {
  // A variable that leads into the checkouts may lead to other libraries.
  const auto steering = [](const WorkerSpec& side) {
    Strings variables = steering_settings(side.variables);
    std::ranges::copy_if(side.variables, std::inserter(variables, variables.end()),
                         [](const auto& each) { return each.first.starts_with("LD_"); });
    return variables;
  };
  if (base.runtime->model_files == nullptr || !base.request.contains("model") ||
      !were_asked_the_same(base, head) || steering(base) != steering(head) ||
      !equivalent(base.program, head.program))
    return false;
  const Path model = property_text(base.request, "model");
  const Path twin = property_text(head.request, "model");
  if (model.filename() != twin.filename() || !have_same_bytes(model, twin)) return false;
  const std::vector<Path> files = base.runtime->model_files(absolute(model).lexically_normal());
  const Path folder = absolute(model).lexically_normal().parent_path();
  return !files.empty() && std::all_of(files.begin() + 1, files.end(), [&](const Path& file) {
    return have_same_bytes(file, twin.parent_path() / file.lexically_relative(folder));
  });
}

std::vector<std::string> changed_data(const Trees& trees, const Accesses& base) {
  std::vector<std::string> names;
  for (const Path& file : base.inputs()) {
    const std::optional<Path> twin = trees.swapped().twin_of(file);
    if (twin && is_regular_file(*twin) && !is_code(file) && !is_in_environment(file, trees.own) &&
        !have_same_content(trees, file, *twin))
      names.push_back(file.filename());
  }
  return names;
}

bool ran_identically(const WorkerSpec& base, const WorkerSpec& head, const Footprints& sides) {
  const auto showed_all = [](const Footprint& side) {
    const auto fails = [](const BenchmarkRun& run) {
      return !run.fault.empty() && !run.is_skipped;
    };
    return std::ranges::none_of(side.benchmarks, fails) && side.accesses.is_traced &&
           !side.accesses.reaches_beyond && side.borrowed.empty() && side.own_versions.empty() &&
           side.times().size() >= side.capabilities.requests;
  };
  const Accesses& before = sides[0].accesses;
  const Accesses& after = sides[1].accesses;
  return base.trees.differ() && std::ranges::all_of(sides, showed_all) &&
         outside_inputs(base.trees, before) == outside_inputs(head.trees, after) &&
         were_asked_the_same(base, head) &&
         TouchedFiles(base.trees, before, after).are_unchanged() &&
         TouchedFiles(head.trees, after, before).are_unchanged();
}

}  // namespace bench
