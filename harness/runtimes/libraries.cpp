#include "harness/runtimes/libraries.hpp"

#include <string.h>

#include <algorithm>
#include <set>

#include "base/parsing.hpp"
#include "baselines/formats/json.hpp"
#include "harness/runtimes/remote_worker.hpp"
#include "harness/system/program.hpp"

namespace bench {
namespace {

constexpr const char* kRememberedKey = "survey";

Path library_in(const Path& folder, std::string_view file) {
  std::error_code ignored;
  std::set<Path> found;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (entry.path().filename().string().starts_with(file) && entry.is_regular_file(ignored))
      found.insert(entry.path());
  }
  // The shortest name is the link to the one in use.
  return found.empty() ? Path() : canonical(*found.begin());
}

// Lines of the loader's tools read "NAME ... => PATH", perhaps with an address after it.
Path path_listed_for(const std::string& listing, std::string_view name) {
  for (const std::string& line : split(listing, '\n')) {
    const size_t arrow = line.find(" => /");
    if (arrow != std::string::npos && line.find(name) < arrow)
      return line.substr(arrow + 4, line.rfind(" (0x") - arrow - 4);
  }
  return {};
}

}  // namespace

Path library_under(const Path& prefix, std::string_view file,
                   std::vector<std::string> more_folders) {
  more_folders.insert(more_folders.begin(),
                      {"lib", "lib64", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu", "."});
  for (const std::string& folder : more_folders) {
    if (Path library = library_in(prefix / folder, file); !library.empty()) return library;
  }
  return {};
}

Path system_library(std::string_view file, const Strings& variables) {
  for (const std::string& folder :
       split(variables.contains("LD_LIBRARY_PATH") ? variables.at("LD_LIBRARY_PATH") : "", ':')) {
    if (Path library = library_in(folder, file); !library.empty()) return library;
  }
  const Path listed = path_listed_for(output_of({"/sbin/ldconfig", "-p"}, {}).value_or(""), file);
  return exists(listed) ? canonical(listed) : Path();
}

Path python_package_of(const std::string& python, std::string_view name, const Strings& variables) {
  return output_of({python, "-c",
                    "import importlib.util as u, sys; "
                    "print(u.find_spec(sys.argv[1]).submodule_search_locations[0])",
                    std::string(name)},
                   variables)
      .value_or("");
}

void preload_own_libraries(const CaseSpec& /*spec*/, WorkerSpec& worker) {
  const std::string listing =
      output_of({"ldd", property_text(worker.request, "runtime")}, worker.variables).value_or("");
  for (const Path& own : loaded_libraries()) {
    Path wanted = path_listed_for(listing, own.filename().string());
    if (wanted.empty() || equivalent(wanted, own)) continue;
    wanted = canonical(wanted.parent_path()) / wanted.filename();
    // conda's libgomp may be a link to LLVM's library, which is then loaded beside bench's own.
    if (!canonical(wanted).filename().string().starts_with(own.filename().string()))
      wanted = canonical(wanted);
    // The real files' names end in their versions. An older copy would not serve bench itself, but
    // the runtime's threads must be those that it ships with.
    const bool serves =
        own.filename() == "libgomp.so.1" ||
        ::strverscmp(canonical(wanted).filename().c_str(), canonical(own).filename().c_str()) > 0;
    if (serves &&
        (worker.libraries.empty() || worker.libraries[0].parent_path() == wanted.parent_path()))
      worker.libraries.push_back(wanted);
  }
  if (worker.libraries.empty()) return;
  if (const Path unwinder = worker.libraries[0].parent_path() / "libgcc_s.so.1"; exists(unwinder))
    worker.libraries.push_back(unwinder);
}

void use_kept_libraries(const ReferenceBuild& build, const WorkerSpec& /*head*/,
                        WorkerSpec& worker) {
  CaseSpec spec = CaseSpec::from_request(worker.request);
  spec.change_paths([&](const CaseOption& /*option*/, const std::string& path) {
    const auto copy = std::ranges::find(build.libraries, Path(path).filename(), &Path::filename);
    return copy == build.libraries.end() ? path : copy->string();
  });
  worker.request = spec.request();
}

std::string remembered(const Json& request, Json& greeting,
                       const std::function<std::string()>& find) {
  std::string text =
      request.contains(kRememberedKey) ? request[kRememberedKey].get<std::string>() : find();
  greeting[kRememberedKey] = text;
  return text;
}

StartWorker remembering_workers(const WorkerSpec& spec, double timeout) {
  return [own = std::make_shared<WorkerSpec>(spec), timeout](const Start& start) {
    WorkerSpec asked = *own;
    if (start.is_brief) asked.extras["brief"] = "";
    // A killed worker could not remove its files.
    auto worker =
        std::make_unique<RemoteWorker>(asked, timeout, start_bench(asked, Scratch::removed));
    if (const Strings& extras = worker->greeting().extras; extras.contains(kRememberedKey))
      own->extras.try_emplace(kRememberedKey, extras.at(kRememberedKey));
    return worker;
  };
}

}  // namespace bench
