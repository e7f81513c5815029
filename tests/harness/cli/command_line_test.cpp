// Suites, the command line's messages, and the library.

#include <gmock/gmock.h>

#include <sstream>
#include <thread>

#include "base/parsing.hpp"
#include "baselines/formats/json.hpp"
#include "baselines/model/aggregate.hpp"
#include "harness/api/include/bench/profiler.hpp"
#include "harness/cases/suite.hpp"
#include "harness/cli/program.hpp"
#include "harness/traces/reader.hpp"
#include "tests/support/samples.hpp"

namespace bench::test {
namespace {

struct Call {
  int code;
  std::string out;
  std::string err;
};

Call run_line(const std::string& line) {
  std::ostringstream out;
  std::ostringstream err;
  Console console(out, err, {});
  const int code = run_program(split(line, ' '), built_in_registry(), console);
  return {code, out.str(), err.str()};
}

TEST(CommandLine, RefusesBadInputWithTheCauseBeforeMeasuring) {
  for (const auto& [line, words] : std::vector<std::pair<std::string, std::string>>{
           {"rnu", "Did you mean 'run'?"},
           {"baseline updat", "Did you mean 'update'?"},
           {"run --net resnte", "Did you mean 'resnet'?"},
           {"run --net lenet --iteratons 3", "Did you mean '--iterations'?"},
           {"run --net lenet --by layr", "Did you mean 'layer'?"},
           {"run --net lenet --op Convolutoin", "Did you mean 'Convolution'?"},
           {"run --net lenet --format dumps", "dumps-table, dumps-json"},
           {"run --net lenet --iterations 0", "from 1 to"},
           {"run --net lenet --batch -1", "not '-1'"},
           {"run --net lenet --threads 9999", "may use"},
           {"run --net resnet --batch 900000", "GB of memory"},
           {"run --net lenet --out /no/such/folder/x", "Create its folder"},
           {"run --net lenet --backend eigen --dtype int8", "no int8 kernels"},
           {"run --net lenet --backend eigen --train", "_backward_"},
           {"run --net lenet --train --fuse", "drop --fuse"},
           {"run --net --batch 2", "--net"},
           {"run --net lenet --dir x", "--dir needs --cmd."},
           {"verify --net lenet --runtime-option a=b", "or --backend onnxruntime."},
           {"run --name n --cmd true --fuse", "--fuse does not go with --cmd"},
           {"run", "name a network"},
           {"gate --net lenet --shard 3/2", "from 1 to 2"},
           {"gate --net lenet --threshold x", "--threshold must be a number"},
           {"ab --base-cmd true", "give both"},
           {"compare one", "a file is missing"},
           {"ops --problem mb1", "no problem descriptor"}}) {
    const Call call = run_line(line);
    EXPECT_EQ(call.code, 2) << line;
    EXPECT_EQ(call.out, "") << line;
    EXPECT_THAT(call.err, testing::HasSubstr(words)) << line;
  }
}

TEST(CommandLine, EveryHelpGivesEachFlagASentenceAndHasAnExample) {
  size_t commands = 0;
  for (const std::string& line : split(run_line("--help").out, '\n')) {
    if (line.size() < 20 || line.ends_with(':') || line[18] != ' ' || line[17] != ' ') continue;
    ++commands;
    const std::string name = line.substr(0, line.find("  "));
    EXPECT_LE(std::ranges::count(run_line(name + " --help").out, '\n'), 40) << name;
    const std::string help = run_line("help " + name).out;
    const std::vector<std::string> lines = split(help, '\n');
    for (size_t at = 0; at + 1 < lines.size(); ++at) {
      const bool ends_flag = lines[at + 1].empty() || lines[at + 1].starts_with("--");
      EXPECT_TRUE(!lines[at].starts_with("--") || !ends_flag || lines[at].ends_with('.'))
          << lines[at];
    }
    EXPECT_LE(std::ranges::max(lines, {}, &std::string::size).size(), 100) << help;
    EXPECT_THAT(help, testing::HasSubstr("\nExample: bench "));
  }
  EXPECT_EQ(commands, 24);
}

TEST(CommandLine, TheHelpLeadsWithFewFlagsAndListsOnlyThoseThatApply) {
  using testing::HasSubstr;
  EXPECT_THAT(run_line("gate --help").out, HasSubstr("`bench help gate` lists all"));
  EXPECT_THAT(run_line("help baseline pin").out, testing::Not(HasSubstr("--fuse")));
  EXPECT_THAT(run_line("man-page").out, HasSubstr(".B BENCH_OPENVINO"));
  const std::string gate = run_line("help gate").out;
  EXPECT_LE(std::ranges::count(gate.substr(0, gate.find("More options:")), '\n'), 24);
  EXPECT_THAT(gate, HasSubstr("and llama.cpp:\n  --runtime PATH"));
  EXPECT_THAT(run_line("help verify").out, testing::Not(HasSubstr("--cmd")));
  EXPECT_THAT(run_line("help compare").out, testing::Not(HasSubstr("--budget")));
  EXPECT_THAT(run_line("man-page").out, HasSubstr(R"(\-\-layer\-threshold PERCENT)"));
}

TEST(CommandLine, TheStorageLogBeginsAsMxnetsDoes) {
  const std::string log =
      run_line("run --net sparse_linear --train --log-storage --iterations 1").err;
  EXPECT_THAT(log,
              testing::HasSubstr(
                  "node 9 _backward_dot: fcompute_ex\n\t\tinput 9: default\n\t\tinput 0: csr\n"));
  if (has_shared()) {
    EXPECT_THAT(log,
                testing::StartsWith(read_file(shared("expected/storage_types_sparse_linear.txt"))));
  }
}

TEST(Suites, TakeCommentsTrailingCommasAMarkAndCrlf) {
  const Suite suite = read_suite(fixture("version1/suite.json"));
  ASSERT_EQ(suite.entries.size(), 2);
  EXPECT_EQ(suite.entries[0].case_options,
            (Strings{{"net", "lenet"}, {"batch", "1,2"}, {"fuse", "true"}}));
  EXPECT_EQ(suite.entries[0].judge_options.at("op-threshold"), "7.5");
  EXPECT_EQ(suite.entries[1].case_options.at("model"), fixture("version1/../blocks-symbol.json"));
  EXPECT_EQ(suite.entries[0].pattern_limits.at(0).pattern, "conv*");
  EXPECT_EQ(
      suite.waivers.at(0),
      (SuiteWaiver{"lenet*", {{"fc1"}, 1.5, "see http://x/* no comment */,]"}, "2027-01-31"}));
}

TEST(Suites, AMistakeGetsItsPlace) {
  const ScratchFolder folder;
  for (
      const auto& [text, words] : std::vector<std::pair<std::string, std::string>>{
          {"{\"cases\": [{},\n{\"thraeds\": 2}]}",
           "line 2, cases[1]: unknown key 'thraeds'. Did you mean 'threads'?"},
          {R"({"cases": [{"batch": 0}]})", "cases[0]: batch must be a whole number"},
          {R"({"cases": [{"net": "a", "net": "b"}]})", "twice"},
          {R"({"cases": [{}], "waivers": [{"case": "a", "layers": ["b"], "max-ratio": 2}]})",
           R"(waivers[0]: a waiver needs "reason")"},
          {R"({"cases": [{}], "waivers": [{"case": "a", "layers": "b", "max-ratio": 2, "reason": "r", "expires": "2027-02-30"}]})",
           "must be a date"},
          {R"({"version": 2})", "newer bench"},
          {"{\n\"cases\": [}", "line 2"},
          {"{}", "has no cases"}}) {
    write_file(folder.path() / "suite.json", text);
    EXPECT_THAT(error_of([&] { read_suite(folder.path() / "suite.json"); }),
                testing::HasSubstr(words));
  }
}

TEST(Library, ProfilesSeveralThreadsPausesAndSavesATraceThatReadsBack) {
  const auto work = [] {
    for (int i = 0; i < 100; ++i) const profiler::Scope scope(std::string("work"));
  };
  work();
  profiler::start();
  profiler::memory_event(profiler::MemoryAction::map, "weights", 3000, 1);
  std::thread other(work);
  work();
  other.join();
  profiler::memory_event(profiler::MemoryAction::unmap, "weights", 2000, 1);
  profiler::pause();
  work();

  const ScratchFolder folder;
  profiler::save_trace(folder.path() / "trace.json");
  EXPECT_EQ(aggregate_ops(load_result(folder.path() / "trace.json", {}).cases[0]).at(0).time.calls,
            200);
  const Json dump = Json::parse(profiler::dumps({.reset = true, .format = "json"}));
  EXPECT_EQ(dump["Time"]["operator"]["work"]["Count"], 200);
  EXPECT_EQ(dump["Memory"]["Device Storage"]["Memory: cpu/0"],
            (Json{{"Count", 2}, {"Min", 1.0}, {"Max", 3.0}, {"Avg", 2.0}}));
  EXPECT_THAT(profiler::dumps(), testing::Not(testing::HasSubstr("work")));
  EXPECT_THAT(error_of([] { profiler::dumps({.sort_by = "mean"}); }),
              testing::HasSubstr("Valid: total, avg"));
}

}  // namespace
}  // namespace bench::test
