#include "baselines/store/store_copy.hpp"

#include "base/digest.hpp"
#include "base/error.hpp"

namespace bench {
namespace {

void move_entries(const Path& from, const Path& to) {
  make_folders(to);
  for (const Path& entry : entries_of(from)) {
    remove_all(to / entry.filename());
    rename(entry, to / entry.filename());
  }
}

// Finds a file of a reference build, "DIGEST/NAME", under some folders.
class FileFinder {
 public:
  explicit FileFinder(const std::vector<Path>& places) {
    for (const Path& place : places) {
      std::error_code ignored;
      for (const auto& entry : std::filesystem::recursive_directory_iterator(
               place, std::filesystem::directory_options::skip_permission_denied, ignored)) {
        if (entry.is_regular_file(ignored)) by_name_.emplace(entry.path().filename(), entry.path());
      }
    }
  }

  std::optional<Path> find(const Path& shared) const {
    for (auto [each, end] = by_name_.equal_range(shared.filename()); each != end; ++each) {
      if (digest_of_file(each->second) == shared.parent_path()) return each->second;
    }
    return std::nullopt;
  }

 private:
  std::multimap<Path, Path> by_name_;
};

}  // namespace

StoreCopy::StoreCopy(const Store& original, const std::function<void(const Path&)>& prepare) {
  make_folders(store_.builds_folder());
  for (const Path& file : original.data_files()) {
    make_folders((store_.root() / file).parent_path());
    copy_file(original.root() / file, store_.root() / file);
  }
  if (prepare) prepare(store_.root());
  write_file(store_.root() / kPrivateCopyMark, "");
  for (const Path& file : store_.data_files())
    digests_[file] = digest_of_file(store_.root() / file);
  for (const Path& build : entries_of(original.builds_folder())) {
    const Path copy = store_.builds_folder() / build.filename();
    if (is_digest(build.filename().string())) create_directory_symlink(absolute(build), copy);
    if (build.extension() == ".json") copy_file(build, copy);
  }
}

Strings StoreCopy::keep_only_changes() const {
  for (const Path& build : entries_of(store_.builds_folder())) {
    if (is_symlink(build) || build.filename().string().starts_with(kCheckoutPrefix))
      remove_all(build);
  }
  Strings replaced;
  for (const auto& [name, digest] : digests_) {
    const Path file = store_.root() / name;
    if (digest_of_file(file) == digest) {
      remove(file);
    } else {
      replaced[name] = digest;
    }
  }
  return replaced;
}

std::vector<std::string> StoreCopy::drop_libraries_found_in(const std::vector<Path>& places) const {
  const std::vector<Path> folders = entries_of(store_.files_folder());
  const FileFinder finder(folders.empty() ? std::vector<Path>() : places);
  std::vector<std::string> dropped;
  for (const Path& folder : folders) {
    const std::vector<Path> files = entries_of(folder);
    if (files.size() != 1 || files[0].filename().string().find(".so") == std::string::npos)
      continue;
    const Path name = files[0].lexically_relative(store_.files_folder());
    if (!finder.find(name)) continue;
    remove_all(folder);
    dropped.push_back(name);
  }
  return dropped;
}

size_t restore_libraries(const Store& changes, const std::vector<std::string>& dropped,
                         const std::vector<Path>& places) {
  const FileFinder finder(dropped.empty() ? std::vector<Path>() : places);
  size_t missing = 0;
  for (const Path name : dropped) {
    if (const std::optional<Path> found = finder.find(name)) {
      make_folders(changes.files_folder() / name.parent_path());
      copy_file(*found, changes.files_folder() / name);
    } else {
      ++missing;
    }
  }
  return missing;
}

void apply_changes(const Store& store, const Store::Lock& /*lock*/, const Path& changes,
                   const Strings& replaced) {
  const Store changed(changes);
  const std::vector<Path> files = changed.data_files();
  const Strings cleaned = store.cleaning().former_digests;
  for (const Path& file : files) {
    if (!exists(store.root() / file)) continue;
    const std::string digest =
        cleaned.contains(file) ? cleaned.at(file) : digest_of_file(store.root() / file);
    if (digest != digest_of_file(changes / file) &&
        (!replaced.contains(file) || digest != replaced.at(file)))
      fail(
          "'{}' was changed while the shard ran, so the shard is not recorded. Run the job "
          "again.",
          (store.root() / file).string());
  }
  move_entries(changed.files_folder(), store.files_folder());
  remove(changed.files_folder());
  move_entries(changed.builds_folder(), store.builds_folder());
  for (const Path& file : files) {
    make_folders((store.root() / file).parent_path());
    rename(changes / file, store.root() / file);
  }
}

}  // namespace bench
