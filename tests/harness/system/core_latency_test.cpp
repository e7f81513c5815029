#include <gtest/gtest.h>

#include "harness/sampling/sampler.hpp"
#include "harness/system/core_latency.hpp"

namespace bench::test {
namespace {

cpu_set_t own_cpus() {
  cpu_set_t cpus{};
  ::sched_getaffinity(0, sizeof cpus, &cpus);
  return cpus;
}

TEST(CoreLatency, LeavesTheCallerUnbound) {
  const cpu_set_t before = own_cpus();
  measure_core_latency();
  const cpu_set_t after = own_cpus();
  EXPECT_TRUE(CPU_EQUAL(&before, &after));
}

TEST(CoreLatency, MattersOnlyToSeveralThreads) {
  Samples side;
  EXPECT_FALSE(is_threaded(side));
  side.info.environment.facts["threads"] = int64_t{1};
  EXPECT_FALSE(is_threaded(side));
  side.info.environment.facts["threads"] = int64_t{2};
  EXPECT_TRUE(is_threaded(side));
}

}  // namespace
}  // namespace bench::test
