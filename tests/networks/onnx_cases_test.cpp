// ONNX's own test cases, all in one process.

#include <gmock/gmock.h>

#include <regex>

#include "base/error.hpp"
#include "baselines/store/store.hpp"
#include "harness/runtimes/engine/onnx_test.hpp"
#include "tests/support/samples.hpp"

namespace bench::test {
namespace {

class SlowOnnxCases : public testing::TestWithParam<const char*> {};

TEST_P(SlowOnnxCases, MatchOrAreRefusedByName) {
  const Path data = BENCH_ONNX_TESTDATA;
  if (!exists(data)) GTEST_SKIP() << "no ONNX test data";
  int passed = 0;
  for (const char* group : {"node", "pytorch-converted"}) {
    for (const Path& folder : entries_of(data / group)) {
      try {
        EXPECT_THAT(run_onnx_test(folder, spec_of({{"backend", GetParam()}}), built_in_registry()),
                    testing::IsEmpty())
            << folder;
        ++passed;
      } catch (const Error& error) {
        EXPECT_THAT(error.what(), testing::HasSubstr("unsupported")) << folder;
      }
    }
  }
  const std::string manual = read_file(Path(BENCH_SOURCE_DIR) / "docs/models.md");
  std::smatch documented;
  ASSERT_TRUE(std::regex_search(manual, documented, std::regex(R"((\d+) of .* cases pass)")));
  EXPECT_GE(passed, std::max(std::stoi(documented[1]), 600));
}

INSTANTIATE_TEST_SUITE_P(Slow, SlowOnnxCases, testing::Values("onednn", "eigen"),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace bench::test
