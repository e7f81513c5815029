#include "harness/system/provenance.hpp"

#include <array>
#include <cstdlib>
#include <ctime>

#include "harness/system/interruption.hpp"
#include "harness/system/process.hpp"
#include "harness/system/program.hpp"

namespace bench {

std::string utc_now(std::chrono::seconds later) {
  const std::time_t now = std::time(nullptr) + later.count();
  std::tm parts{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", ::gmtime_r(&now, &parts))};
}

std::string current_commit(const Path& folder) {
  try {
    return output_of({"git", "rev-parse", "--verify", "--quiet", "HEAD"}, process_variables(),
                     folder)
        .value_or("");
  } catch (const Interrupted&) {
    return {};  // What was finished is still to be saved.
  }
}

std::string current_run() {
  for (const char* name : {"BENCH_RUN_ID", "GITHUB_RUN_ID", "CI_PIPELINE_ID", "SLURM_ARRAY_JOB_ID",
                           "BUILDKITE_BUILD_ID", "CIRCLE_WORKFLOW_ID", "BUILD_BUILDID"}) {
    if (const char* value = std::getenv(name); value != nullptr && *value != 0) return value;
  }
  return {};
}

void stamp(Environment& environment) {
  environment.facts["date"] = utc_now();
  environment.facts["commit"] = current_commit();
}

}  // namespace bench
