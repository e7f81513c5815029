#include "harness/gate/merging.hpp"

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "harness/gate/files.hpp"
#include "reports/document.hpp"

namespace bench {
namespace {

const std::string& id_of(const Outcome& each) { return each.id; }
const std::string& id_of(const Case& each) { return each.info.id; }

// The shards seen so far.
struct Shards {
  std::map<int64_t, Path> files;
  std::set<std::string> ids;
  // The first that was seen of each, and in which file.
  std::map<std::string, std::pair<std::string, Path>> facts;
  std::set<std::time_t> times;
};

const Properties& facts_of(const Outcome& each) {
  return each.evidence.head.info.environment.facts;
}
const Properties& facts_of(const Case& each) { return each.info.environment.facts; }

void require_same(const char* what, const std::string& value, const Path& file, Shards& shards) {
  if (value.empty()) return;
  const auto& [first, other] = shards.facts.try_emplace(what, value, file).first->second;
  if (first != value)
    fail(
        "'{}' and '{}' are not of one {}: they have {} and {}. Run all the shards again, and "
        "report on one run at a time.",
        other.string(), file.string(), what, first.substr(0, 12), value.substr(0, 12));
}

// Where nothing names the run, only the dates can tell last night's shard from tonight's.
void require_same_night(const std::string& date, const Path& file, Shards& shards) {
  constexpr std::time_t kLongestRun = std::time_t{12} * 3600;
  std::tm parts{};
  if (::strptime(date.c_str(), "%FT%TZ", &parts) == nullptr) return;
  shards.times.insert(::timegm(&parts));
  if (*shards.times.rbegin() - *shards.times.begin() > kLongestRun)
    fail(
        "'{}' is more than 12 hours apart from the other shards, so they are not of one run. Run "
        "them all again, or give the jobs of a long run one BENCH_RUN_ID.",
        file.string());
}

template <typename Document>
void admit_shard(Document& whole, const Document& part, const Path& file, Shards& shards) {
  if (!part.shard) return;
  if (whole.shard && whole.shard->count != part.shard->count) {
    fail(
        "'{}' is one of {} shards, and the files before it are of {}. Report on one run at a time.",
        file.string(), part.shard->count, whole.shard->count);
  }
  whole.shard = part.shard;
  if (const auto [other, is_new] = shards.files.emplace(part.shard->index, file); !is_new) {
    fail("'{}' and '{}' are both shard {}. Give each shard once.", other->second.string(),
         file.string(), part.shard->index);
  }
  require_same("commit", part.shard->commit, file, shards);
  require_same("suite", part.shard->suite, file, shards);
  require_same("run", part.shard->run, file, shards);
  for (const auto& each : part.cases) {
    require_same("commit", property_text(facts_of(each), "commit"), file, shards);
    if (part.shard->run.empty())
      require_same_night(property_text(facts_of(each), "date"), file, shards);
    if (shards.ids.insert(id_of(each)).second) continue;
    fail("'{}' repeats the case '{}', so the shards are not of one suite. Run them all again.",
         file.string(), id_of(each));
  }
}

template <typename Document>
void absorb(Document& whole, Document part, const Path& file, Shards& shards) {
  admit_shard(whole, part, file, shards);
  std::ranges::move(part.cases, std::back_inserter(whole.cases));
}

void note_missing(std::optional<Shard>& shard, const std::map<int64_t, Path>& present,
                  Comparison& comparison) {
  for (int64_t index = 1; shard && index <= shard->count; ++index) {
    if (present.contains(index)) continue;
    comparison.cases.push_back({.id = fmt::format("shard {}/{}", index, shard->count),
                                .reason = {Reason::Kind::missing_shard},
                                .evidence = {Method::files}});
  }
  shard.reset();
}

}  // namespace

Merged merge_files(const std::vector<Path>& paths, const TraceOptions& options) {
  Merged merged;
  Shards comparison_shards;
  Shards result_shards;
  merged.warnings = read_each_file(paths, true, [&](const Path& file) {
    Saved saved = load_saved(file, options);
    if (auto* comparison = std::get_if<Comparison>(&saved)) {
      std::ranges::move(comparison->skipped, std::back_inserter(merged.comparison.skipped));
      absorb(merged.comparison, std::move(*comparison), file, comparison_shards);
    } else {
      auto& result = std::get<Result>(saved);
      std::ranges::move(result.absent, std::back_inserter(merged.result.absent));
      // It knows nothing of other files' cases.
      if (paths.size() == 1) merged.result.ranking = result.ranking;
      absorb(merged.result, std::move(result), file, result_shards);
    }
  });
  note_missing(merged.comparison.shard, comparison_shards.files, merged.comparison);
  note_missing(merged.result.shard, result_shards.files, merged.comparison);
  return merged;
}

}  // namespace bench
