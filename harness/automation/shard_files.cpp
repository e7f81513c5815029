#include "harness/automation/shard_files.hpp"

#include "base/error.hpp"
#include "baselines/formats/json.hpp"
#include "harness/gate/merging.hpp"
#include "harness/system/process.hpp"
#include "harness/system/program.hpp"
#include "harness/system/provenance.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

constexpr Format kShardFormat{"bench-shard", 1};
constexpr const char* kShardFile = "shard.json";
constexpr std::string_view kShardPrefix = "shard-";
// An archive, since CI artifacts keep neither links nor permissions.
constexpr const char* kChangesFile = "changes.tar";
constexpr std::array<Named<Verdict>, 4> kShardVerdicts = {{{"pass", Verdict::pass},
                                                           {"inconclusive", Verdict::inconclusive},
                                                           {"error", Verdict::error},
                                                           {"regression", Verdict::regression}}};

void run_tar(const char* mode, const Path& archive, const Path& folder) {
  const Capture printed;
  if (!run_to_end({.command = {"tar", mode, "--no-same-owner", "--file", absolute(archive), "."},
                   .variables = process_variables(),
                   .descriptors = {{2, printed.descriptor()}},
                   .folder = folder})
           .succeeded())
    fail("tar failed on '{}'. Run that shard again.{}", archive.string(), printed.tail());
}

// Every job of a night has the same store, and the tools that .bench/run pins.
std::vector<Path> common_places(const Store& store) {
  std::vector<Path> places = {store.files_folder()};
  if (const std::string tools = process_variables()["BENCH_CACHE"]; !tools.empty())
    places.emplace_back(tools);
  return places;
}

void require_this_run(const Json& shard, const Path& file) {
  for (const auto& [key, ours] :
       {std::pair("commit", current_commit()), std::pair("run", current_run())}) {
    const std::string theirs = shard.at(key);
    if (!ours.empty() && !theirs.empty() && theirs != ours)
      fail("'{}' is of the {} {}, and this is {}. Run all the shards again.", file.string(), key,
           theirs, ours);
  }
}

}  // namespace

void name_store(Comparison& comparison, const Path& copy, const Path& original) {
  const std::string flag = shell_flag("store", copy.string());
  for (Outcome& each : comparison.cases) {
    for (std::string* command : {&each.reproduce, &each.accept}) {
      if (const size_t at = command->find(flag); at != std::string::npos)
        command->replace(at, flag.size(), shell_flag("store", original.string()));
    }
  }
}

Path shard_folder(const Path& night, const Shard& shard) {
  return night / fmt::format("{}{}", kShardPrefix, shard.index);
}

void save_shard(const ReportFolder& reports, const StoreCopy& copy, const Store& original,
                Verdict verdict) {
  Json json = kShardFormat.header();
  json.update({{"verdict", name_of(kShardVerdicts, verdict)},
               {"commit", current_commit()},
               {"run", current_run()},
               {"store", original.root().string()},
               {"copy", copy.store().root().string()}});
  json["replaced"] = copy.keep_only_changes();
  json["dropped"] = copy.drop_libraries_found_in(common_places(original));
  run_tar("--create", reports.path() / kChangesFile, copy.store().root());
  write_file(reports.path() / kShardFile, json_text(json));
}

SavedShards::SavedShards(const Path& night) {
  std::vector<Path> comparisons;
  std::vector<Json> shards;
  for (const Path& folder : entries_of(night)) {
    const Path file = folder / kShardFile;
    if (!folder.filename().string().starts_with(kShardPrefix) || !exists(file)) continue;
    const Json& shard = shards.emplace_back(parse_json(read_file(file), file));
    changes_[folder] = kShardFormat.read(shard, file, [&](const Json& json) {
      verdict_ = std::max(
          verdict_,
          find_named(kShardVerdicts, json.at("verdict").get<std::string>(), "verdict").value);
      return Changes{json.at("replaced"), json.value("dropped", std::vector<std::string>())};
    });
    require_this_run(shard, file);
    if (exists(folder / "gate.json")) comparisons.push_back(folder / "gate.json");
  }
  if (comparisons.empty())
    fail(
        "'{}' holds no finished shard that is still to be merged. See the logs of the jobs that "
        "ran `bench nightly --shard I/N`.",
        night.string());
  comparison_ = merge_files(comparisons, {}).comparison;
  for (const Json& shard : shards)
    name_store(comparison_, shard.at("copy").get<std::string>(),
               shard.at("store").get<std::string>());
  is_complete_ = std::ranges::none_of(comparison_.cases, [](const Outcome& each) {
    return each.reason.kind == Reason::Kind::missing_shard;
  });
  if (!is_complete_) verdict_ = std::max(verdict_, Verdict::inconclusive);
}

std::vector<std::string> SavedShards::record_in(
    const Store& store, const std::function<void(const std::string&)>& note) const {
  std::vector<std::string> faults;
  const Store::Lock lock = store.lock();
  for (const auto& [folder, own] : changes_) {
    try {
      const ScratchFolder changes(store.root() / kPartialMark);
      run_tar("--extract", folder / kChangesFile, changes.path());
      if (const size_t missing =
              restore_libraries(Store(changes.path()), own.dropped, common_places(store));
          missing > 0)
        note(
            fmt::format("warning: this job lacks {} that '{}' ran with, so the next night must "
                        "rebuild its reference builds.",
                        counted(missing, "shared object"), folder.string()));
      apply_changes(store, lock, changes.path(), own.replaced);
    } catch (const Error& error) {
      faults.emplace_back(error.what());
    }
  }
  return faults;
}

void SavedShards::discard() const {
  if (!is_complete_) return;
  for (const auto& entry : changes_) {
    for (const char* name : {kShardFile, kChangesFile}) remove(entry.first / name);
  }
}

}  // namespace bench
