#pragma once

#include <string>
#include <vector>

#include "base/files.hpp"
#include "baselines/judge/policy.hpp"

namespace bench {

inline constexpr const char* kDefaultSuite = "bench.json";

// What printed commands, and the waivers that earlier releases offered, have in place of a reason.
inline constexpr const char* kPlaceholderReason = "why it is worth it";

// One entry of "cases", with the suite's defaults filled in. Values are written as flags take them.
struct SuiteEntry {
  // Such as "nightly.json, cases[2]", for messages.
  std::string place{};
  Strings case_options{};
  Strings judge_options{};
  std::vector<PatternLimit> pattern_limits{};
  // Whether a case of it that cannot run is skipped, like a problem of a batch file, and no error.
  bool may_be_skipped = false;
};

struct SuiteWaiver {
  // A pattern of case ids.
  std::string cases{};
  Waiver waiver{};
  // The last day on which it holds, as 2027-01-31; empty if it never ends.
  std::string expires{};

  bool operator==(const SuiteWaiver&) const = default;
};

// docs/nightly.md gives the format.
struct Suite {
  std::vector<SuiteEntry> entries;
  std::vector<SuiteWaiver> waivers;
  // The command that prepares a checkout, in the suite's folder; may be empty.
  std::string build{};
};

// Paths are relative to the suite's folder. For a copy of a suite, `place` is where the original
// is.
Suite read_suite(const Path& path, const Path& place = {});

// For a pull request: the suite keeps only the waivers that `proposed` adds to it.
void keep_added_waivers(Suite& suite, Suite proposed);

// Equal for suites of the same cases, limits and waivers.
std::string digest_of(const Suite& suite);

// From "2/5".
Shard parse_shard(const std::string& text);

// The ids of the shard's cases, whether or not they can run here.
std::vector<std::string> case_ids(const Suite& suite, const Shard& shard);

}  // namespace bench
