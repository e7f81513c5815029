#include <gmock/gmock.h>

#include <boost/algorithm/string.hpp>

#include "baselines/model/aggregate.hpp"
#include "harness/gate/files.hpp"
#include "harness/traces/timeline.hpp"
#include "tests/support/samples.hpp"

namespace bench::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Case pasted_case(const std::string& text) {
  return std::get<Result>(read_saved(bytes_of(text), "pasted.txt", {})).cases.at(0);
}

// "name 1.5" for each layer, with its mean in milliseconds.
std::vector<std::string> pasted_rows(const std::string& text) {
  const Case read = pasted_case(text);
  std::vector<std::string> rows;
  for (const LayerStats& layer : aggregate_layers(read))
    rows.push_back(fmt::format("{} {:.4g}", layer.row->name, to_ms(layer.time.average())));
  return rows;
}

constexpr const char* kLlamaTable =
    "| model | threads | test | t/s |\n| --- | ---: | ---: | ---: |\n| m Q4 | 2 | pp 100 | 1000.00 "
    "± 50.00 |\n"
    "llama_model_load: noise\n| m Q4 | 2 | pp6+tg4 @ d64 | 20.00 ± 4.00 |\n\nbuild: abc1234 (7)\n";

struct Sample {
  const char* text;
  std::vector<std::string> rows;
};

std::vector<Sample> pasted_samples() {
  return {
      {kLlamaTable, {"pp100 100", "pp6+tg4 @ d64 500"}},
      {"N_GEN; avg_ns; n_prompt\n\"0\"; \"2,5E+6\"; \"8\"\n4; 3000000; 0\n", {"pp8 2.5", "tg4 3"}},
      {"a b   EXECUTED  layerType: Convolution  realTime: 806  cpu: 1  execType: jit\n"
       "relu  NOT_RUN  layerType: Relu  realTime: 0  cpu: 0  execType: undef\nTotal time: 806 "
       "microseconds\n",
       {"a b 0.806"}},
      {"/long/name... Status.EXECUTED layerType: Add execType: jit realTime (ms): 1.500 cpuTime "
       "(ms): 9\n"
       "/long/name... Status.EXECUTED layerType: Add execType: jit realTime (ms): 2.500 cpuTime "
       "(ms): 9\nTotal time: 4 milliseconds\n",
       {"/long/name... 1.5", "/long/name... #2 2.5"}},
      {"c Status.EXECUTED layerType: Add realTime: 0:00:00.000250 cpu: 0:00:00 execType: "
       "jit\nTotal time: 0:00:00.000250\n",
       {"c 0.25"}},
      {"\"share\n\"\tRealTime "
       "(ms)\tExecStatus\tLAYERNAME\n9\t1,25\tEXECUTED\tconv\n\t1,25\t\tTotal\n",
       {"conv 1.25"}},
      {"Output template: "
       "perf,%engine%,%impl%,%name%,%prb%,%Gops%,%+ctime%,%-time%,%-Gflops%,%0time%,%0Gflops%\n"
       "perf,cpu,brg,,--mode=P --matmul 2x3:3x4,0.1,7,0.25,9,0.5,8\ntests:1 passed:1\n",
       {"--matmul 2x3:3x4 0.25"}},
      {"perf,cpu,jit,,--pool ic1ih4kh2,0.125,0.5\nperf,cpu,jit,\"a\",--ip ic1oc2,0.1,2,9,3,8\n",
       {"--pool ic1ih4kh2 0.125", "--ip ic1oc2 2"}},
      {"Benchmark  Time  CPU  Iterations\n-----\nBM_a<int, 2>/8  13.5 us  6.42 us  1000 "
       "items=3/s\nBM_a<int, 2>/8_mean  99 us  9 us  2\n"
       "BM_b_mean  3 ms  3 ms  5\nBM_b_median  2 ms  3 ms  5\nBM_b_cv  1.0 %  1.0 %  5\n",
       {"BM_a<int, 2>/8 0.0135", "BM_b 2"}},
      {"name,iterations,real_time,cpu_time,time_unit,error_message\n\"BM_a,b\",5,40,30,ns,\n\"BM_"
       "c\",,,,,\"no\"\n",
       {"BM_a,b 4e-05"}},
      {"{\n \"results\": [{\"command\": \"a ]\", \"times\": [0.001, 0.003]},\n  {\"command\": "
       "\"b\", \"times\": [1], \"exit_codes\": [1]}]\n}\n",
       {"a ] 2"}},
      {"[\n {\"n_prompt\": 8, \"n_gen\": 0, \"avg_ns\": 2000000}\n]\n", {"pp8 2"}},
      {"Name  Self CPU %  Self CPU  # of Calls\n----  ----\n aten::mm  50%  4.000ms  "
       "4\nProfilerStep*  25%  2.000ms  2\nSelf CPU time total: 8.000ms\n",
       {"aten::mm 2", "ProfilerStep* 1", "(operators that the table leaves out) 1"}},
      {"| model | size | test | t/s | watts |\n| m | 1 GiB | tg1 | 100 | 5 |\n| m | 2 GiB | tg1 | "
       "50 | 7 |\n",
       {"tg1 model_size=1 GiB 10", "tg1 model_size=2 GiB 20"}},
      {"layerName;execStatus;realTime (ms)\nconv;Executed;2\nTotal;;2\n", {"conv 2"}},
      {"mkldnn_verbose,exec,pooling,jit,forward,fdata:nchw,alg:max,mb8,12,5031\n",
       {"pooling_1 12.5"}},
  };
}

TEST(PastedText, IsReadInEveryWrapping) {
  for (const auto& [text, rows] : pasted_samples()) {
    const auto each_line = [&, text = text](const std::string& start) {
      return start + boost::replace_all_copy(std::string(text), "\n", "\n" + start);
    };
    for (const std::string& wrapped :
         {std::string(text), fmt::format("It is slow:\n\n```console\n$ run\n{}```\nWhy?\n", text),
          each_line("> "), each_line("2027-01-01T03:58:25.1234567Z "),
          boost::replace_all_copy("[ INFO ] start\n" + std::string(text) + "done\n", "\n",
                                  "\r\n")}) {
      EXPECT_EQ(pasted_rows(wrapped), rows) << wrapped;
      EXPECT_FALSE(pasted_case(wrapped).info.is_cut_short) << wrapped;
    }
  }
}

TEST(PastedText, SaysWhatItCannotShow) {
  EXPECT_THAT(pasted_case(kLlamaTable).info.warnings,
              ElementsAre(testing::ContainsRegex("no samples.* 20.0%, in 'pp6.*cannot prove")));
  EXPECT_THAT(
      error_of([] {
        pasted_case(kLlamaTable + boost::replace_all_copy(std::string(kLlamaTable), "abc", "def"));
      }),
      HasSubstr("2 builds"));
  EXPECT_TRUE(pasted_case("a EXECUTED layerType: Add realTime: 8 cpu: 1 execType: jit\n")
                  .info.is_cut_short);
  EXPECT_THAT(pasted_case("BM_a 1 ns 1 ns 5\nBM_b   ERROR OCCURRED: 'no'\n").info.failures,
              ElementsAre("BM_b"));
  EXPECT_THROW(pasted_case("# Notes\n```json\n{\"a\": ...}\n```\n"), NotATrace);
}

TEST(SavedRuns, OneRecordingCountsOnceAndAnotherCpuNeedsAsking) {
  const ScratchFolder folder;
  const auto side = [&](const char* name, int cache) {
    make_folders(folder.path() / name);
    for (const char* file : {"1.txt", "2.txt", "3.txt", "4.txt", "5.txt", "5.md"})
      write_file(folder.path() / name / file,
                 fmt::format("L2 Unified {} KiB (x2)\nBM_a 10 ms 10 ms 5\n", cache));
    return load_sides({folder.path() / name}, {});
  };
  EXPECT_EQ(side("base", 512)[0].round_count(), 5);
  const auto compared = [&](bool across) {
    return compare_sides(
               side("base", 512), side("head", 1024),
               [&](const std::string& /*id*/) { return Policy{.across_machines = across}; })
        .cases.at(0);
  };
  EXPECT_EQ(compared(false).reason.kind, Reason::Kind::other_machine);
  EXPECT_EQ(compared(true).verdict, Verdict::pass);
}

}  // namespace
}  // namespace bench::test
