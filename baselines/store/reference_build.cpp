#include "baselines/store/reference_build.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/placeholders.hpp"
#include "baselines/formats/json.hpp"
#include "baselines/formats/result_file.hpp"
#include "baselines/model/masking.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

constexpr Format kSubstituteFormat{"bench-substitute-build", 1};
constexpr const char* kProgram = "bench";
constexpr const char* kLibraries = "lib";

constexpr const char* kModel = "model";

// Returns the digest of the copy.
std::string copy_to(const Path& copy, const Path& source) {
  std::error_code error;
  make_folders(copy.parent_path());
  fs::copy_file(source, copy, fs::copy_options::overwrite_existing, error);
  if (error) {
    fail("cannot copy '{}' into the store: {}. The baseline is unchanged.", source.string(),
         system_message(error.value()));
  }
  return digest_of_file(copy);
}

bool has_whole(const Path& file, const std::string& digest) {
  return fs::is_regular_file(file) && digest_of_file(file) == digest;
}

// A reference build in the making. Its files are stored once, whatever number of builds has them.
// The links are symbolic, since the zip archives of some CI caches would copy hard ones.
class BuildDraft {
 public:
  explicit BuildDraft(const Store& store)
      : store_(store), scratch_(store.builds_folder() / kPartialMark) {}

  Path folder() const { return scratch_.path() / "build"; }

  // Both return the manifest's entries.
  Json add_file(const Path& name, const Path& source) const {
    // Most of a suite's cases have the same libraries.
    std::string digest = fs::is_regular_file(source) ? digest_of_file(source) : "";
    if (!has_whole(store_.files_folder() / digest / name.filename(), digest))
      digest = copy_to(incoming() / name.filename(), source);
    link(name, share(digest, {{name.filename(), digest}}) / name.filename());
    return {{"path", name.string()}, {"sha256", digest}};
  }

  // A model and its weights stay in one folder, as ONNX Runtime demands.
  Json add_model(const std::vector<Path>& files) const {
    Json entries = Json::array();
    Strings digests;
    for (const Path& file : files) {
      const Path name = file.lexically_relative(files[0].parent_path());
      if (name.empty() || *name.begin() == "..")
        fail(
            "the weight file '{}' lies outside the model's folder, and so cannot be kept with it. "
            "Move it beside the model.",
            file.string());
      digests[name] = copy_to(incoming() / name, file);
      entries.push_back({{"path", (kModel / name).string()}, {"sha256", digests[name]}});
    }
    link(kModel, share(digest_of_text(json_line(entries)), digests));
    return entries;
  }

 private:
  Path incoming() const { return scratch_.path() / "incoming"; }

  // Moves those of the incoming files that the store lacks, or has damaged, to their shared folder.
  Path share(const std::string& key, const Strings& digests) const {
    Path shared = store_.files_folder() / key;
    for (const auto& [name, digest] : digests) {
      if (has_whole(shared / name, digest)) continue;
      make_folders((shared / name).parent_path());
      fs::rename(incoming() / name, shared / name);
    }
    fs::remove_all(incoming());
    return shared;
  }

  void link(const Path& name, const Path& shared) const {
    const Path final_place = store_.builds_folder() / "digest" / name;
    make_folders((folder() / name).parent_path());
    std::error_code error;
    fs::create_symlink(shared.lexically_relative(final_place.parent_path()), folder() / name,
                       error);
    // Some network file systems have no links.
    if (error) fs::copy(shared, folder() / name, fs::copy_options::recursive);
  }

  const Store& store_;
  ScratchFolder scratch_;
};

Path checked_file(const Path& folder, const Json& entry) {
  Path path = folder / entry.at("path").get<std::string>();
  if (digest_of_file(path) != entry.at("sha256").get<std::string>()) {
    fail("'{}' does not match its hash.", path.string());
  }
  return path;
}

bool is_whole(const Store& store, const std::string& digest) {
  try {
    open_build(store, digest);
    return true;
  } catch (const Error&) {
    return false;
  }
}

void write_substitute(const Store& store, const std::string& original,
                      const Substitute& substitute) {
  Json json = kSubstituteFormat.header();
  json.update({{"digest", substitute.digest}, {"differences", substitute.differences}});
  FieldWriter{json}.optional("is_original", substitute.is_original);
  write_file(store.builds_folder() / (original + ".json"), json_text(json));
}

}  // namespace

std::string keep_build(const Store& store, const Store::Lock& /*lock*/,
                       const ReferenceBuild& build) {
  make_folders(store.builds_folder());
  const DeferredSignals deferred;
  const BuildDraft draft(store);
  Json manifest = kBuildFormat.header();
  manifest["config"] = properties_json(with_storable_commands(build.config));
  manifest["settings"] = values_to_keep(build.settings);
  manifest["program"] = draft.add_file(kProgram, build.program);
  FieldWriter{manifest}.optional(
      "arguments",
      arguments_to_keep(build.arguments, property_text(build.config, "cmd"),
                        property_text(build.config, "dir") / build.subfolder, *the_mask()));
  FieldWriter{manifest}.optional("subfolder", build.subfolder.string());
  manifest["libraries"] = Json::array();
  for (const Path& library : build.libraries) {
    manifest["libraries"].push_back(draft.add_file(kLibraries / library.filename(), library));
  }
  if (!build.model_files.empty()) manifest["model_files"] = draft.add_model(build.model_files);
  const std::string text = json_text(manifest);
  write_file(draft.folder() / kManifest, text);

  std::string digest = digest_of_text(text);
  if (!is_whole(store, digest)) {
    fs::remove_all(store.builds_folder() / digest);
    fs::rename(draft.folder(), store.builds_folder() / digest);
  }
  return digest;
}

ReferenceBuild open_build(const Store& store, const std::string& digest) {
  const Path folder = fs::absolute(store.builds_folder() / digest);
  if (!fs::exists(folder)) {
    fail("it is not in '{}'. Git ignores that folder: keep it in a CI cache.",
         store.builds_folder().string());
  }
  const std::string origin = (folder / kManifest).string();
  const std::string text = read_file(origin);
  if (digest_of_text(text) != digest) fail("'{}' does not match its hash.", origin);
  const Json manifest =
      kBuildFormat.read(parse_json(text, origin), origin, [](const Json& json) { return json; });

  ReferenceBuild build{.program = checked_file(folder, manifest.at("program")),
                       .settings = manifest.at("settings"),
                       .config = properties_from(manifest.at("config")),
                       .arguments = manifest.value("arguments", std::vector<std::string>()),
                       .subfolder = manifest.value("subfolder", "")};
  for (const Json& entry : manifest.at("libraries")) {
    build.libraries.push_back(checked_file(folder, entry));
  }
  for (const Json& entry : manifest.value("model_files", Json::array())) {
    build.model_files.push_back(fs::canonical(checked_file(folder, entry)));
  }
  if (!build.model_files.empty()) build.config["model"] = build.model_files[0].string();
  // Archives such as zip drop the permission to execute.
  if (::access(build.program.c_str(), X_OK) != 0) {
    std::error_code ignored;
    fs::permissions(build.program, fs::perms::owner_exec, fs::perm_options::add, ignored);
  }
  return build;
}

Descriptor hold_build(const Store& store, const std::string& digest) {
  Descriptor folder(::open((store.builds_folder() / digest).c_str(), O_RDONLY | O_CLOEXEC));
  ::flock(folder.get(), LOCK_SH);
  return folder;
}

void keep_substitute(const Store& store, const Store::Lock& /*lock*/, const std::string& original,
                     const Substitute& substitute) {
  if (substitute.digest != original) write_substitute(store, original, substitute);
}

void replace_manifest(const Store& store, const std::string& digest, const Json& manifest) {
  const DeferredSignals deferred;
  const BuildDraft draft(store);
  const std::string text = json_text(manifest);
  const std::string renamed = digest_of_text(text);
  fs::copy(store.builds_folder() / digest, draft.folder(),
           fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  write_file(draft.folder() / kManifest, text);
  if (!fs::exists(store.builds_folder() / renamed))
    fs::rename(draft.folder(), store.builds_folder() / renamed);
  for (const Path& file : json_files_in(store.builds_folder())) {
    Substitute substitute = substitute_for(store, file.stem()).value_or(Substitute());
    if (std::exchange(substitute.digest, renamed) == digest)
      write_substitute(store, file.stem(), substitute);
  }
  write_substitute(store, digest, {.digest = renamed, .is_original = true});
  fs::remove_all(store.builds_folder() / digest);
}

std::optional<Substitute> substitute_for(const Store& store, const std::string& original) {
  const Path path = store.builds_folder() / (original + ".json");
  if (!fs::exists(path) || is_whole(store, original)) return std::nullopt;
  return kSubstituteFormat.read(parse_json(read_file(path), path), path, [](const Json& json) {
    Substitute substitute{json.at("digest"), json.at("differences"),
                          json.value("is_original", false)};
    if (!is_digest(substitute.digest)) fail("it names no build");
    return substitute;
  });
}

bool is_usable(const Store& store, const std::string& digest) {
  return is_whole(store, substitute_for(store, digest).value_or(Substitute{digest}).digest);
}

}  // namespace bench
