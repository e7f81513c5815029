#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "harness/runtimes/openvino/counters.hpp"

namespace bench::openvino {
namespace {

RC_GTEST_PROP(OpenVinoCounters, RunsThatAreToldByTheirMeanAddUp, ()) {
  RunningSum sum;
  int64_t real = 0;
  int64_t told = 0;
  int64_t runs = 0;
  for (const int64_t run : *rc::gen::container<std::vector<int64_t>>(rc::gen::inRange(0, 5000))) {
    real += run;
    ++runs;
    const int64_t step = sum.advance(runs, real / runs);
    told += step;
    RC_ASSERT(step >= 0);
    RC_ASSERT(std::abs(told - real) < runs);
  }
}

TEST(OpenVinoCounters, AWaitLeavesTheNodeThatItStruck) {
  Iteration iteration{1000, 5000, {{.row = 0, .duration = 500}, {.row = 1, .duration = 4500}}};
  lay_out(iteration, {{2000, 5000}});
  EXPECT_EQ(iteration.duration, 2000);
  EXPECT_EQ(iteration.spans[0].duration, 500);
  EXPECT_EQ(iteration.spans[1].duration, 1500);
  EXPECT_EQ(iteration.spans[1].start, 1500);
}

}  // namespace
}  // namespace bench::openvino
