#pragma once

#include "harness/cases/judge_options.hpp"
#include "harness/cli/command.hpp"
#include "harness/gate/files.hpp"

namespace bench {

inline constexpr size_t kRowsOnTerminal = 10;

OptionGroup judge_group();

// Those of that group that only say where the reports go.
std::vector<Option> report_options();

// What may differ between the two sides of `bench ab`.
OptionGroup side_group();

// Those that were given and decide a verdict, as they would be typed again.
std::string judge_flags(const Arguments& args);

// For JudgeOptions::apply.
Strings judge_settings(const Arguments& args);

// The thresholds and the budget of the command line.
JudgeOptions judge_options_from(const Invocation& call, const std::string& id);

// Calls `judge` with the limits of the flags, and of --suite if that is given.
Comparison judge_saved_runs(const Invocation& call,
                            const std::function<Comparison(const PolicyOf&)>& judge);

// This program as it was called, with the variables that steer it or the case, and then `words`. It
// is masked.
std::string own_command(const std::string& words, const Outcome& result = {},
                        const std::vector<std::string>& more_variables = {});

// Notes a command that fails as this did, by the worst layer alone if one failed. `words` repeat
// the comparison.
void note_reproduction(Outcome& result, const std::string& words, const JudgeOptions& options,
                       const std::vector<std::string>& more_variables = {});

// For a terminal.
Document report_of(const Comparison& comparison, bool is_verbose);

// Where the JUDGE options send a comparison. Made before measuring, so that bad ones are refused.
class ComparisonOutput {
 public:
  explicit ComparisonOutput(const Invocation& call, bool is_verbose = false);

  Verdict deliver(Comparison comparison) const;

 private:
  const Invocation& call_;
  bool is_verbose_;
  std::string format_;
  Tolerated tolerated_;
};

}  // namespace bench
