#include "baselines/store/cleaning.hpp"

#include <array>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "baselines/formats/json.hpp"
#include "baselines/formats/unmasked_files.hpp"
#include "baselines/store/reference_build.hpp"

namespace bench {
namespace {

// The key stands in the header, so a store that is up to date costs little to look through.
std::optional<Json> read_if_unmasked(const Path& file) {
  try {
    std::array<char, 128> start{};
    const size_t size = read_some(open_for_reading(file).get(), start.data(), start.size(), file);
    if (std::string_view(start.data(), size).find(fmt::format("\"{}\"", kMaskedKey)) !=
        std::string_view::npos)
      return std::nullopt;
    Json document = parse_json(read_file(file), file);
    if (document.is_object() && document.contains("format") &&
        document.value("version", Json()) == 1)
      return document;
  } catch (const Error&) {
    return std::nullopt;  // Whoever needs the file names it.
  }
  return std::nullopt;
}

}  // namespace

Store::Cleaning clean_store(const Store& store) {
  std::vector<Path> manifests;
  for (const Path& build : entries_of(store.builds_folder())) {
    if (is_digest(build.filename().string())) manifests.push_back(build / kManifest);
  }
  const std::vector<Path> files = store.data_files();
  UnmaskedFiles unmasked;
  // The history may quote a value that only a baseline calls by its name.
  for (const Path& file : files) {
    if (*file.begin() == "history") continue;
    if (const std::optional<Json> document = read_if_unmasked(store.root() / file))
      unmasked.learn(*document);
  }
  Store::Cleaning cleaning;
  for (const Path& file : manifests) {
    std::optional<Json> manifest = read_if_unmasked(file);
    if (manifest && digest_of_file(file) == file.parent_path().filename() &&
        unmasked.mask(*manifest))
      replace_manifest(store, file.parent_path().filename(), *manifest);
  }
  for (const Path& file : files) {
    std::optional<Json> document = read_if_unmasked(store.root() / file);
    if (!document || !unmasked.mask(*document)) continue;
    cleaning.former_digests[file] = digest_of_file(store.root() / file);
    write_file(store.root() / file, json_text(*document));
  }
  cleaning.names = unmasked.names();
  cleaning.has_dropped_output = unmasked.has_dropped_output();
  return cleaning;
}

}  // namespace bench
