#include "baselines/store/store.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <set>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "baselines/formats/json.hpp"
#include "baselines/store/cleaning.hpp"
#include "baselines/store/reference_build.hpp"

namespace bench {
namespace {

namespace fs = std::filesystem;

constexpr size_t kLongestStem = 100;
constexpr size_t kShortDigest = 8;

std::string file_safe(std::string text) {
  std::ranges::replace_if(
      text,
      [](unsigned char letter) {
        return std::isalnum(letter) == 0 &&
               std::string_view("_-.,=+").find(static_cast<char>(letter)) == std::string::npos;
      },
      '_');
  if (text.starts_with('.')) text[0] = '_';
  return text.substr(0, kLongestStem);
}

// Ids that had to be altered get a digest, so that no two share a folder.
std::string folder_of_case(const std::string& id) {
  const std::string safe = file_safe(id);
  return safe == id ? id : safe + "-" + digest_of_text(id).substr(0, kShortDigest);
}

std::string name_of_machine(const Properties& facts) {
  if (!facts.contains("cpu")) return "any-machine";
  const std::string cpu = property_text(facts, "cpu");
  const std::string sets = property_text(facts, "instruction_sets");
  return fmt::format("{}-{}cores-{}", file_safe(cpu), file_safe(property_text(facts, "cores")),
                     digest_of_text(cpu + "\n" + sets).substr(0, kShortDigest));
}

uintmax_t bytes_under(const Path& folder) {
  uintmax_t bytes = 0;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file() && !entry.is_symlink()) bytes += entry.file_size();
  }
  return bytes;
}

// Returns the bytes that it freed.
uintmax_t remove_unlinked_files(const Store& store) {
  std::set<Path> linked;
  for (const Path& build : entries_of(store.builds_folder())) {
    if (!is_digest(build.filename().string())) continue;
    for (const auto& entry : fs::recursive_directory_iterator(build)) {
      if (!entry.is_symlink()) continue;
      const Path target = fs::read_symlink(entry);
      linked.insert(target.begin(), target.end());
    }
  }
  uintmax_t bytes = 0;
  for (const Path& folder : entries_of(store.files_folder())) {
    if (!is_digest(folder.filename().string()) || linked.contains(folder.filename())) continue;
    bytes += bytes_under(folder);
    fs::remove_all(folder);
  }
  return bytes;
}

}  // namespace

std::vector<Path> entries_of(const Path& folder) {
  std::error_code error;
  const fs::directory_iterator first(folder, error);
  if (error && error != std::errc::no_such_file_or_directory) {
    fail("cannot read the store's folder '{}': {}.", folder.string(), error.message());
  }
  std::vector<Path> entries(first, fs::directory_iterator());
  std::ranges::sort(entries);
  return entries;
}

std::vector<Path> json_files_in(const Path& folder) {
  std::vector<Path> files = entries_of(folder);
  std::erase_if(files, [](const Path& file) { return file.extension() != ".json"; });
  return files;
}

Path Store::history_of(const std::string& id) const {
  return root_ / "history" / folder_of_case(id);
}

Path Store::pin_of(const std::string& id) const {
  return root_ / "pins" / (folder_of_case(id) + ".json");
}

std::string Store::pinned_build(const std::string& id) const {
  const std::optional<Baseline> pinned = load(pin_of(id));
  return pinned ? pinned->build : "";
}

Baseline Store::pin(const Lock& /*lock*/, const Path& path, const LogEntry& entry) const {
  std::optional<Baseline> baseline = load(path);
  if (!baseline || baseline->build.empty())
    fail(
        "'{}' has no reference build to pin: it was made from traces, or outside a git repository.",
        path.string());
  load(pin_of(baseline->side.info.id));  // Refuses to replace one that is damaged or newer.
  baseline->log.push_back(entry);
  const std::string text = json_text(baseline_json(*baseline));
  make_folders(root_ / "pins");
  write_file(pin_of(baseline->side.info.id), text);
  write_file(path, text);
  return *baseline;
}

Path Store::path_of(const std::string& id, const Environment& environment) const {
  return root_ / "cases" / folder_of_case(id) / (name_of_machine(environment.facts) + ".json");
}

Path Store::previous_path(const std::string& digest) const {
  return root_ / "previous" / (digest + ".json");
}

std::vector<Path> Store::files() const {
  std::vector<Path> all;
  for (const Path& folder : entries_of(root_ / "cases")) {
    if (fs::is_directory(folder)) std::ranges::move(json_files_in(folder), std::back_inserter(all));
  }
  return all;
}

std::vector<Path> Store::files_of(const std::string& id) const {
  return json_files_in(root_ / "cases" / folder_of_case(id));
}

std::vector<Path> Store::data_files() const {
  std::vector<Path> files;
  for (const char* part : {"previous", "history", "cases", "pins"}) {
    if (!is_directory(root_ / part)) continue;
    for (const auto& entry : fs::recursive_directory_iterator(root_ / part)) {
      if (entry.is_regular_file() && entry.path().extension() == ".json")
        files.push_back(entry.path().lexically_relative(root_));
    }
  }
  return files;
}

std::optional<Baseline> Store::load(const Path& path) {
  std::error_code error;
  if (!fs::exists(path, error) && !error) return std::nullopt;
  return read_baseline(parse_json(read_file(path), path.string()), path.string());
}

Store::Lock Store::lock() const {
  make_folders(root_);
  const Path path = root_ / ".lock";
  Lock held{Descriptor(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666))};
  while (held.file.get() < 0 || ::flock(held.file.get(), LOCK_EX) != 0) {
    if (errno == EINTR) continue;
    fail("cannot write to the store '{}': {}. Choose another with --store.", root_.string(),
         system_message(errno));
  }
  std::vector<Path> folders = entries_of(root_ / "cases");
  folders.insert(folders.end(), {root_, builds_folder(), root_ / "previous", root_ / "pins"});
  for (const Path& folder : folders) {
    if (!fs::is_directory(folder)) continue;
    for (const Path& entry : entries_of(folder)) {
      if (entry.filename().string().starts_with(kPartialMark)) fs::remove_all(entry);
    }
  }
  if (!fs::exists(root_ / ".gitignore")) {
    write_file(root_ / ".gitignore", fmt::format("/builds/\n/.lock\n{}*\n", kPartialMark));
  }
  if (!cleaning_ && !fs::exists(root_ / kPrivateCopyMark)) {
    if (cleaning_.emplace(clean_store(*this)) && tell_) tell_(*cleaning_);
  }
  return held;
}

Path Store::save(const Lock& /*lock*/, Baseline baseline, const LogEntry& entry) const {
  Path path = path_of(baseline.side.info.id, baseline.side.info.environment);
  if (const std::optional<Baseline> old = load(path)) {
    const std::string text = json_text(baseline_json(*old));
    baseline.previous = digest_of_text(text);
    baseline.log = old->log;
    make_folders(previous_path(baseline.previous).parent_path());
    write_file(previous_path(baseline.previous), text);
  }
  baseline.log.push_back(entry);
  make_folders(path.parent_path());
  write_file(path, json_text(baseline_json(baseline)));
  return path;
}

void Store::amend(const Lock& /*lock*/, const Path& path,
                  const std::function<bool(Baseline&)>& change) const {
  std::optional<Baseline> baseline = load(path);
  if (baseline && change(*baseline)) write_file(path, json_text(baseline_json(*baseline)));
}

Baseline Store::rollback(const Lock& /*lock*/, const Path& path, LogEntry entry) const {
  const std::optional<Baseline> current = load(path);
  if (!current || current->previous.empty()) {
    fail("there is no baseline before '{}' to go back to.", path.string());
  }
  std::optional<Baseline> earlier = load(previous_path(current->previous));
  if (!earlier) {
    fail("the baseline before this one, '{}', is missing. Restore it from version control.",
         previous_path(current->previous).string());
  }
  // The undone numbers stay in the store, so that a rollback loses nothing.
  const std::string undone = read_file(path);
  write_file(previous_path(digest_of_text(undone)), undone);
  entry.summary = fmt::format("Back to the baseline of {}.", earlier->log.back().date);
  earlier->log = current->log;
  earlier->log.push_back(std::move(entry));
  write_file(path, json_text(baseline_json(*earlier)));
  return *earlier;
}

Store::Pruned Store::prune(const Lock& /*lock*/) const {
  std::set<std::string> used;
  const auto use = [&](const Baseline& baseline) { used.insert(baseline.build); };
  std::vector<Path> users = files();
  std::ranges::move(json_files_in(root_ / "pins"), std::back_inserter(users));
  for (const Path& file : users) {
    const std::optional<Baseline> baseline = load(file);
    if (!baseline) continue;
    use(*baseline);
    if (baseline->previous.empty() || file.parent_path() == root_ / "pins") continue;
    if (const auto earlier = load(previous_path(baseline->previous))) use(*earlier);
  }
  for (const std::string& digest : std::set(used)) {
    if (const std::optional<Substitute> substitute = substitute_for(*this, digest))
      used.insert(substitute->digest);
  }
  Pruned pruned;
  for (const Path& build : entries_of(builds_folder())) {
    const std::string name = build.filename();
    if (!(is_digest(name) || name.starts_with(kCheckoutPrefix)) || used.contains(name)) continue;
    // A gate may be running it.
    const Descriptor folder(::open(build.c_str(), O_RDONLY | O_CLOEXEC));
    if (::flock(folder.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) continue;
    ++pruned.builds;
    pruned.bytes += bytes_under(build);
    fs::remove_all(build);
  }
  pruned.bytes += remove_unlinked_files(*this);
  return pruned;
}

}  // namespace bench
