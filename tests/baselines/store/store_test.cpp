#include <gmock/gmock.h>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/placeholders.hpp"
#include "baselines/formats/comparison_file.hpp"
#include "baselines/formats/json.hpp"
#include "baselines/formats/result_file.hpp"
#include "baselines/history/record.hpp"
#include "baselines/store/reference_build.hpp"
#include "baselines/store/store_copy.hpp"
#include "reports/comparison_document.hpp"
#include "tests/support/samples.hpp"

namespace bench::test {
namespace {

class Storing : public testing::Test {
 protected:
  // Returns the digest of a build whose program holds `content`.
  std::string update(const std::string& content, double ms) {
    write_file(folder.path() / "program", content);
    const Store::Lock lock = store.lock();
    std::string digest = keep_build(store, lock, {folder.path() / "program"});
    store.save(lock, {steady_side({{"conv", "Convolution", ms}}, 2, 0), digest},
               {LogAction::update, content});
    return digest;
  }
  Baseline stored() const { return Store::load(file).value_or(Baseline()); }

  ScratchFolder folder;
  Store store{folder.path() / "store"};
  Path file = store.path_of("net", {});
};

TEST_F(Storing, RollbackRestoresTheOneBeforeAndKeepsTheLog) {
  const std::string first = update("a", 1);
  update("b", 2);
  store.rollback(store.lock(), file, {LogAction::rollback, "c"});
  EXPECT_EQ(stored().build, first);
  EXPECT_EQ(stored().side.total[0].min, 1e6);
  EXPECT_EQ(stored().log.size(), 3);
}

TEST_F(Storing, PruneKeepsThePinTheBaselineAndTheOneBefore) {
  const std::string pinned = update("a", 1);
  store.pin(store.lock(), file, {LogAction::pin});
  const std::vector<std::string> later = {update("b", 1), update("c", 1), update("d", 1)};
  {
    const Descriptor running = hold_build(store, later[0]);
    EXPECT_EQ(store.prune(store.lock()).builds, 0);
  }
  EXPECT_EQ(store.prune(store.lock()).builds, 1);
  EXPECT_FALSE(is_usable(store, later[0]));
  for (const std::string& digest : {pinned, later[1], later[2]})
    EXPECT_TRUE(is_usable(store, digest));
}

TEST_F(Storing, ADamagedConflictedOrNewerFileIsNamedAndLeftUntouched) {
  update("a", 1);
  const std::string whole = read_file(file);
  std::string newer = whole;
  newer.replace(newer.find("\"version\": 1"), 12, "\"version\": 2");
  for (const auto& [content, words] :
       {std::pair(whole.substr(0, 200), "is damaged"),
        std::pair("<<<<<<< ours\n" + whole, "conflict markers"), std::pair(newer, "newer bench")}) {
    write_file(file, content);
    EXPECT_THAT(error_of([&] { update("b", 1); }),
                testing::AllOf(testing::HasSubstr(file.string()), testing::HasSubstr(words)));
    EXPECT_EQ(read_file(file), content);
  }
}

TEST_F(Storing, NoIdLeavesTheStoreOrSharesAFolder) {
  EXPECT_EQ(store.path_of("../../x", {}).lexically_normal().parent_path().parent_path(),
            store.root() / "cases");
  EXPECT_NE(store.path_of("a/b", {}), store.path_of("a_b", {}));
}

uintmax_t bytes_in(const Path& folder) {
  uintmax_t bytes = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder))
    bytes += entry.is_symlink() || entry.is_directory() ? 0 : entry.file_size();
  return bytes;
}

TEST_F(Storing, FiftyCasesShareTheirFilesUntilTheLastIsPruned) {
  constexpr size_t kSize = 200'000;
  const Path model = folder.path() / "m.onnx";
  for (const char* name : {"program", "lib.so", "m.onnx"})
    write_file(folder.path() / name, name + std::string(kSize, '.'));
  const auto keep = [&](int batch) {
    return keep_build(store, store.lock(),
                      {.program = folder.path() / "program",
                       .libraries = {folder.path() / "lib.so"},
                       .config = {{"batch", int64_t{batch}}},
                       .model_files = {model}});
  };
  std::string digest;
  for (int batch = 1; batch <= 50; ++batch) digest = keep(batch);
  EXPECT_LT(bytes_in(store.builds_folder()), 3.2 * kSize);

  write_file(canonical(open_build(store, digest).libraries[0]), "damaged");
  EXPECT_FALSE(is_usable(store, digest));
  keep(1);
  EXPECT_TRUE(is_usable(store, digest));

  store.save(store.lock(), {steady_side({{"conv", "Convolution", 1}}, 2, 0), digest},
             {LogAction::update});
  EXPECT_EQ(store.prune(store.lock()).builds, 49);
  const Store moved(folder.path() / "moved");
  rename(store.root(), moved.root());
  EXPECT_EQ(read_file(open_build(moved, digest).model_files[0]), read_file(model));
  remove_all(moved.root() / "cases");
  EXPECT_GT(moved.prune(moved.lock()).bytes, 3 * kSize);
  EXPECT_EQ(bytes_in(moved.builds_folder()), 0);
}

TEST_F(Storing, ACopysChangesReachTheStoreUnlessTheSameBaselineChangedThere) {
  const std::string first = update("first", 1);
  const auto change = [&](const StoreCopy& copy, const std::string& content) {
    EXPECT_TRUE(is_usable(copy.store(), first));
    write_file(folder.path() / "program", content);
    const Store::Lock lock = copy.store().lock();
    std::string digest = keep_build(copy.store(), lock, {folder.path() / "program"});
    copy.store().save(lock, {stored().side, digest}, {LogAction::update});
    return digest;
  };
  const StoreCopy early(store);
  const StoreCopy late(store);
  const std::string second = change(early, "second");
  change(late, "third");
  EXPECT_EQ(stored().build, first);

  apply_changes(store, store.lock(), early.store().root(), early.keep_only_changes());
  EXPECT_THROW(apply_changes(store, store.lock(), late.store().root(), late.keep_only_changes()),
               Error);
  EXPECT_EQ(stored().build, second);
  EXPECT_EQ(read_file(open_build(store, second).program), "second");
  EXPECT_EQ(store.rollback(store.lock(), file, {LogAction::rollback}).build, first);
  EXPECT_TRUE(is_usable(store, first));
}

class Cleaning : public Storing {
 protected:
  // As an earlier release kept it.
  std::string keep_unmasked_build() {
    const Path build = store.builds_folder() / update("program", 1);
    Json manifest = parse_json(read_file(build / kManifest), "");
    manifest.erase(kMaskedKey);
    manifest["settings"] = {{"DB_PWD", "mark0-first"}, {"OMP_PLACES", "cores"}};
    manifest["arguments"] = {"--login", "mark0-first", "--key=mark0-second"};
    write_file(build / kManifest, json_text(manifest));
    std::string digest = digest_of_file(build / kManifest);
    rename(build, store.builds_folder() / digest);
    store.amend(store.lock(), file, [&](Baseline& baseline) {
      baseline.build = digest;
      return true;
    });
    return digest;
  }

  void unmask_baseline() {
    Json baseline = parse_json(read_file(file), file);
    baseline.erase(kMaskedKey);
    baseline["case"]["environment"]["settings"]["JOB_PAT"] = "mark0-third";
    write_file(file, json_text(baseline));
  }

  static void expect_no_mark(const Path& folder) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
      if (!entry.is_regular_file()) continue;
      EXPECT_THAT(read_file(entry), testing::Not(testing::HasSubstr("mark0"))) << entry;
    }
  }
};

TEST_F(Cleaning, ABuildLosesItsSecretsAndStaysTheBaselinesOwn) {
  const std::string old = keep_unmasked_build();
  const std::string lost(64, '0');
  keep_substitute(store, store.lock(), lost, {old});
  const std::vector<std::string> arguments = open_build(store, old).arguments;
  EXPECT_EQ(arguments[1], placeholder_for("DB_PWD", "mark0-first"));

  const Store next(store.root());
  next.prune(next.lock());
  EXPECT_THAT(next.cleaning().names, testing::ElementsAre("ARGUMENT_KEY", "DB_PWD"));
  expect_no_mark(store.root());
  const Substitute same = substitute_for(store, old).value_or(Substitute());
  EXPECT_TRUE(same.is_original);
  EXPECT_TRUE(is_usable(store, lost));
  const ReferenceBuild build = open_build(store, same.digest);
  EXPECT_EQ(read_file(build.program), "program");
  EXPECT_EQ(build.arguments, arguments);
  EXPECT_EQ(build.settings.at("OMP_PLACES"), "cores");
}

TEST_F(Cleaning, AShardHandsOnNoSecretAndTheMergeStillNamesIt) {
  update("first", 1);
  unmask_baseline();
  const StoreCopy copy(store);
  copy.store().save(copy.store().lock(), stored(), {LogAction::update, "second"});
  const Strings replaced = copy.keep_only_changes();
  expect_no_mark(copy.store().root());

  const Store merging(store.root());
  apply_changes(merging, merging.lock(), copy.store().root(), replaced);
  EXPECT_THAT(merging.cleaning().names, testing::ElementsAre("JOB_PAT"));
  EXPECT_EQ(stored().log.size(), 2);
  expect_no_mark(store.root());
}

TEST_F(Cleaning, AnOldCommandLosesAnArgumentThatNoVariableExplains) {
  Json baseline = parse_json(read_file(fixture("version2/baseline.json")), "");
  baseline["case"]["config"]["cmd"] = "python3 serve_models.py --licence mark0rotated transformers";
  EXPECT_EQ(property_text(read_baseline(baseline, "").side.info.config, "cmd"),
            "python3 serve_models.py --licence " +
                placeholder_for("ARGUMENT_LICENCE", "mark0rotated") + " transformers");
}

TEST_F(Cleaning, AFileWithoutSecretsIsNotRewritten) {
  make_folders(file.parent_path());
  copy_file(fixture("version2/baseline.json"), file);
  store.lock();
  EXPECT_FALSE(store.cleaning());
  EXPECT_EQ(read_file(file), read_file(fixture("version2/baseline.json")));
}

// A released file must open whole for ever, so these are never written again.
Json version_1(const std::string& name) {
  return parse_json(read_file(fixture("version1/" + name)), name);
}

Json as_stored_then(Json document) {
  document.erase(kMaskedKey);
  return document;
}

TEST(Formats, Version1FilesOpenWhole) {
  EXPECT_EQ(as_stored_then(baseline_json(read_baseline(version_1("baseline.json"), ""))),
            version_1("baseline.json"));
  EXPECT_EQ(as_stored_then(record_json(read_record(version_1("record.json"), ""))),
            version_1("record.json"));
  const Comparison comparison = read_comparison(version_1("comparison.json"), "");
  EXPECT_EQ(comparison.verdict(), Verdict::regression);
  EXPECT_EQ(Json::parse(write_comparison_json(comparison, RawSamples::with))["cases"][0]["layers"],
            version_1("comparison.json")["cases"][0]["layers"]);
  EXPECT_EQ(raw_json(read_result(version_1("result.json"), "").cases.at(0))["rounds"],
            version_1("result.json")["cases"][0]["rounds"]);

  const Store kept(fixture("version1/store"));
  const ReferenceBuild build =
      open_build(kept, substitute_for(kept, std::string(64, '0')).value_or(Substitute()).digest);
  EXPECT_EQ(property_text(build.config, "net"), "lenet");
  EXPECT_EQ(build.settings.at("OMP_WAIT_POLICY"), "active");
}

TEST(Formats, WaiversThatALogHoldsOnlyInItsReasonAreStillSpent) {
  const std::vector<Waiver> waivers = {{{"conv[12]"}, 1.5, "exact; rounding"},
                                       {{}, 1, "wider", {{"max-memory-ratio", 2}}}};
  Json document = version_1("baseline.json");
  document["log"][0]["reason"] =
      "mine [waiver: exact; rounding; conv[12] up to x1.5] [waiver: wider; memory up to x2]";
  EXPECT_THAT(read_baseline(document, "").log[0].waivers,
              testing::ElementsAre(waiver_key(waivers[0]), waiver_key(waivers[1])));
}

}  // namespace
}  // namespace bench::test
