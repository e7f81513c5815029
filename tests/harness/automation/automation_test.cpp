#include <gmock/gmock.h>

#include "base/error.hpp"
#include "baselines/formats/json.hpp"
#include "harness/automation/bisection.hpp"
#include "harness/automation/data_branch.hpp"
#include "harness/automation/nightly.hpp"
#include "harness/automation/pull_request.hpp"
#include "harness/automation/shard_files.hpp"
#include "harness/cases/suite_change.hpp"
#include "harness/system/relay.hpp"
#include "harness/system/worktree.hpp"
#include "reports/comparison_document.hpp"
#include "tests/support/samples.hpp"

namespace bench::test {
namespace {

// A bench that measures nothing. It logs its calls, writes a saved comparison, and exits with the
// number in the file that is named after its command, in the head's folder or else here.
constexpr const char* kScriptedBench = R"sh(#!/bin/sh
echo "$*" >>"${0%/*}/calls"
command=$1 folder=.
[ "$1" != baseline ] || command=$2
for word; do
  case $before in
    --out) cp "${0%/*}/comparison.json" "$word" ;;
    --markdown) echo summary >"$word" ;;
    --head-dir) folder=$word ;;
  esac
  before=$word
done
exit "$(cat "$folder/$command.code" 2>/dev/null || echo 0)"
)sh";

// The current folder is a checkout, whose origin is a bare repository.
class Automation : public testing::Test {
 protected:
  Automation() {
    shell(
        "git init -q --bare origin && git init -q -b main work && git -C work remote add origin "
        "../origin");
    write_file(project.fallback, kScriptedBench);
    permissions(project.fallback, std::filesystem::perms::owner_all);
    leave({{"m", Verdict::pass}});
    current_path(scratch.path() / "work");
    ::setenv("XDG_CACHE_HOME", (scratch.path() / "cache").c_str(), 1);
    write_file("bench.json", R"({"cases": [{"model": "old/m.onnx", "name": "m"}]})");
  }
  ~Automation() override { current_path(start); }

  void shell(const std::string& command) const {
    ASSERT_TRUE(
        run_in_view({"sh", "-c", command}, project.variables(), scratch.path()).succeeded());
  }

  static std::string commit() {
    Git().run({"add", "--all"}, "add");
    Git().run({"-c", "user.name=test", "-c", "user.email=test@invalid", "commit", "--allow-empty",
               "-m", "A change"},
              "commit");
    return Git().commit_of("HEAD").value_or("");
  }

  // What the scripted bench reports.
  void leave(std::vector<Outcome> cases) const {
    write_file(scratch.path() / "comparison.json",
               write_comparison_json({std::move(cases)}, RawSamples::with));
  }

  std::string calls() const { return read_file(scratch.path() / "calls"); }
  NightOptions night() const { return {project, Store("store"), "out"}; }

  Path start = std::filesystem::current_path();
  ScratchFolder scratch;
  std::string notes;
  Project project{.fallback = scratch.path() / "bench",
                  .note = [this](const std::string& text) { notes += text; }};
};

TEST_F(Automation, ANightEndsWithTheGravestOfItsSteps) {
  using enum Verdict;
  // The exit codes of the gate, of the update and of the history.
  for (const auto& [codes, expected] : std::map<std::string, Verdict>{{"000", pass},
                                                                      {"030", pass},
                                                                      {"003", inconclusive},
                                                                      {"023", error},
                                                                      {"090", error},
                                                                      {"122", regression},
                                                                      {"201", regression}}) {
    write_file("gate.code", codes.substr(0, 1));
    write_file("update.code", codes.substr(1, 1));
    write_file("history.code", codes.substr(2));
    EXPECT_EQ(run_night(night()), expected) << codes;
  }
  EXPECT_THAT(read_file("out/summary.md"), testing::HasSubstr("drifted"));
}

TEST_F(Automation, AProgramThatSucceedsWithoutAResultIsNoPass) {
  ASSERT_EQ(run_night(night()), Verdict::pass);
  project.fallback = "true";
  EXPECT_EQ(run_night(night()), Verdict::error);
  EXPECT_THAT(read_file("out/summary.md"), testing::HasSubstr("ended without a result"));
  EXPECT_FALSE(exists(Path("out/report.html")));
}

TEST_F(Automation, TheSuitesBuildServesUnlessOneIsGiven) {
  make_folders("sub");
  write_file("sub/s.json", R"({"build": "echo suite >>log", "cases": [{"name": "a", "cmd": "a"},
    {"name": "b", "cmd": "b", "build": "echo case >>log"}]})");
  project.suite = "sub/s.json";
  project.setup = "echo setup >>sub/log";
  project.build_in(".");
  project.build = "echo given >>sub/log; false";
  EXPECT_THROW(project.build_in("."), Error);
  EXPECT_EQ(read_file("sub/log"), "setup\nsuite\ncase\nsetup\ngiven\n");
}

TEST_F(Automation, ARemoteThatCannotBeAskedIsNoEmptyStore) {
  const Path build = "store/builds/" + std::string(64, 'a');
  make_folders(build);
  shell("mv origin away");
  NightOptions options = night();
  options.data_branch = "data";
  EXPECT_EQ(run_night(options), Verdict::error);
  EXPECT_THAT(notes, testing::HasSubstr("could not fetch the store's branch"));
  EXPECT_TRUE(exists(build));
}

TEST_F(Automation, TwoPushesMergeAndOfOneFileTheFirstStays) {
  write_file(".git/info/exclude", "*.json");
  Store("first").lock();
  write_file("first/a.json", "1");
  make_folders("first/builds");
  write_file("first/builds/large", "");
  DataBranch(Git(), "data", "first").push("first");

  std::map<std::string, DataBranch> copies;
  for (const char* name : {"b", "c", "d"}) copies.try_emplace(name, Git(), "data", name);
  write_file("b/a.json", "2");
  write_file("c/c.json", "3");
  write_file("d/a.json", "4");
  write_file("d/d.json", "6");
  copies.at("b").push("b");
  copies.at("c").push("c");
  EXPECT_THAT(copies.at("d").push("d"), testing::ElementsAre("a.json"));
  EXPECT_EQ(read_file("d/a.json") + read_file("d/c.json"), "23");
  write_file("d/a.json", "4");

  const DataBranch last(Git(), "data", "last");
  EXPECT_EQ(read_file("last/a.json") + read_file("last/c.json") + read_file("last/d.json"), "236");
  EXPECT_FALSE(exists(Path("last/builds")));
  // What was changed in a folder stays, and what was removed on the branch goes.
  write_file("b/own.json", "5");
  remove(Path("last/a.json"));
  last.push("last");
  const DataBranch again(Git(), "data", "b");
  EXPECT_EQ(read_file("b/own.json") + read_file("b/c.json"), "53");
  EXPECT_FALSE(exists(Path("b/a.json")));
  remove(Path("b/c.json"));
  const DataBranch cleaned(Git(), "data", "b");
  EXPECT_EQ(read_file("b/c.json"), "3");
  EXPECT_THROW(DataBranch(Git(), "data", "d"), Error);
  EXPECT_EQ(read_file("d/a.json"), "4");
  commit();
  Git().run({"push", "origin", "main"}, "push");
  EXPECT_THROW(DataBranch(Git(), "main", "wrong"), Error);
}

TEST_F(Automation, TwoFirstNightsAreBothRecordedAndARewoundBranchLosesNothing) {
  std::map<std::string, DataBranch> copies;
  for (const std::string name : {"a", "b"}) {
    Store(name).lock();
    copies.try_emplace(name, Git(), "data", name);
    write_file(name + "/" + name + ".json", name);
  }
  for (const auto& [name, copy] : copies) EXPECT_THAT(copy.push(name), testing::IsEmpty());
  shell("git -C origin update-ref refs/heads/data data~1");
  DataBranch(Git(), "data", "b").push("again");
  const DataBranch last(Git(), "data", "last");
  EXPECT_EQ(read_file("last/a.json") + read_file("last/b.json"), "ab");
}

TEST_F(Automation, OnlyALackOfPrecisionIsToleratedUnaskedAndASlowdownNever) {
  using enum Verdict;
  commit();
  write_file("ab.code", "3");
  write_file("gate.code", "3");
  const auto verdicts = [&](Tolerated tolerated) {
    NightOptions options = night();
    options.tolerated = tolerated;
    const Verdict verdict = run_night(options);
    EXPECT_EQ(check_pull_request({project, "main", "out", tolerated}), verdict);
    return verdict;
  };
  for (const auto& [doubt, expected] : std::map<Doubt, std::array<Verdict, 3>>{
           {Doubt::precision, {inconclusive, pass, pass}},
           {Doubt::coverage, {inconclusive, inconclusive, pass}},
           {Doubt::slowdown, {inconclusive, inconclusive, inconclusive}}}) {
    leave({{.id = "m", .doubt = doubt}});
    EXPECT_EQ((std::array{verdicts(Tolerated::none), verdicts(Tolerated::precision),
                          verdicts(Tolerated::coverage)}),
              expected);
  }
  leave({});
  EXPECT_EQ(verdicts(Tolerated::coverage), inconclusive);
}

TEST_F(Automation, AVersion1ShardIsMergedAndAMissingOneIsNoPass) {
  copy(fixture("version1/night"), "out", std::filesystem::copy_options::recursive);
  EXPECT_EQ(merge_night(night()), Verdict::inconclusive);
  EXPECT_THAT(read_file("out/summary.md"), testing::HasSubstr("shard 2/2"));
  EXPECT_EQ(Store("store").files_of("lenet").size(), 1);
  EXPECT_EQ(merge_night(night()), Verdict::inconclusive);
  remove_all(Path("out/shard-1"));
  EXPECT_EQ(merge_night(night()), Verdict::error);
}

TEST_F(Automation, APullRequestIsJudgedInItsMergeBase) {
  commit();
  Git().run({"checkout", "-b", "change"}, "branch");
  write_file("ab.code", "1");
  commit();
  PullRequestOptions options{project, "main", "out"};
  EXPECT_EQ(check_pull_request(options), Verdict::regression);
  const Path base = Worktree(Git(), "base").top();
  EXPECT_FALSE(is_inside(base, scratch.path() / "work"));
  EXPECT_TRUE(exists(base / "bench.json"));
  EXPECT_FALSE(exists(base / "ab.code"));

  make_folders("build");
  copy(project.fallback, "build/bench");
  EXPECT_EQ(check_pull_request(options), Verdict::error);
  EXPECT_THAT(read_file("out/summary.md"), testing::HasSubstr("there is no program"));
  options.target = "nowhere";
  EXPECT_EQ(check_pull_request(options), Verdict::error);
}

TEST_F(Automation, ACaseIsFollowedByItsNameItsFileOrItsLikeness) {
  const auto change_of = [](const std::string& before, const std::string& after) {
    write_file("old.json", R"({"cases": [)" + before + "]}");
    write_file("new.json", R"({"cases": [)" + after + "]}");
    return SuiteChange(read_suite("old.json"), read_suite("new.json"));
  };
  SuiteChange change = change_of(
      R"({"model": "m.onnx", "batch": [1, 8]}, {"name": "x", "cmd": "run x"}, {"net": "lenet"},
         {"model": "small.onnx"}, {"model": "large.onnx"})",
      R"({"model": "new/m.onnx", "batch": [8, 1], "dtype": "int8"}, {"name": "y", "cmd": "run x"},
         {"net": "resnet"}, {"model": "large_v2.onnx"}, {"model": "small_v2.onnx"})");
  for (const auto& [before, after] : Strings{{"m", "m,dtype=int8"},
                                             {"m,batch=8", "m,batch=8,dtype=int8"},
                                             {"x", "y"},
                                             {"small", "small_v2"},
                                             {"large", "large_v2"}}) {
    ASSERT_NE(change.successor(before), nullptr) << before;
    EXPECT_EQ(change.successor(before)->id(), after);
  }
  EXPECT_EQ(change.successor("lenet"), nullptr);
  EXPECT_EQ(change.candidates("lenet"), "");

  change = change_of(R"({"model": "a.onnx"}, {"model": "b.onnx"})",
                     R"({"model": "x.onnx"}, {"model": "y.onnx"})");
  EXPECT_EQ(change.successor("a"), nullptr);
  EXPECT_EQ(change.candidates("a"), "'x', 'y'");

  EXPECT_EQ(with_implementation(spec_of({{"model", "a.onnx"}, {"batch", "8"}, {"fuse", "true"}}),
                                spec_of({{"model", "b.onnx"}, {"shape", "1x3"}, {"dtype", "int8"}}))
                .id(),
            "b,batch=8,dtype=int8");
}

TEST_F(Automation, BisectionSkipsWhatHasNoVerdictAndDoesNotGuess) {
  std::vector<std::string> commits;
  for (const char* code : {"0", "0", "3", "2", "0", "1", "1"}) {
    write_file("ab.code", code);
    commits.push_back(commit());
  }
  BisectOptions options{
      .project = project, .good = commits[0], .bad = "main", .runs_own_files = true};
  EXPECT_EQ(find_slower_commit(options).commit, commits[5]);
  options.good = commits[4];
  options.bad = commits[5];
  EXPECT_EQ(find_slower_commit(options).commit, commits[5]);

  for (const char* code : {"0", "3", "1"}) {
    write_file("ab.code", code);
    commits.push_back(commit());
  }
  options.good = commits[7];
  options.bad = "main";
  EXPECT_THAT([&] { find_slower_commit(options); },
              testing::ThrowsMessage<Error>(testing::HasSubstr(commits[8])));
}

}  // namespace

}  // namespace bench::test
