#pragma once

#include <algorithm>

#include "baselines/judge/circumstances.hpp"
#include "baselines/judge/policy.hpp"
#include "harness/system/progress.hpp"

namespace bench {

inline constexpr std::array<Named<Tolerated>, 2> kOnInconclusive = {
    {{"fail", Tolerated::none}, {"warn", Tolerated::coverage}}};

// Whether something is a failure.
inline constexpr std::array<Named<bool>, 2> kFailOrWarn = {{{"fail", true}, {"warn", false}}};

// How one case is to be judged.
struct JudgeOptions {
  std::string id{};
  Policy policy{};
  // Seconds after which no further round begins.
  double budget = 120;
  // Rounds to take even if fewer would do for a verdict.
  size_t fewest_rounds = 0;
  // How many one process of each side must serve.
  size_t requests = 0;
  // Whether the two sides must never run at once.
  bool takes_turns = false;
  // Whether a failure is followed by a round that samples the functions.
  bool names_functions = true;
  Progress progress = no_progress;
  Circumstances known{};
  // Whether the head's suite says that its model now takes other inputs.
  bool inputs_may_differ = false;
  // Whether a case that uses nothing which differs between the sides' checkouts passes untimed.
  bool may_be_identical = false;
  // Whether the base's checkout may have run the case before.
  bool base_is_kept = false;
  // Of a case that was renamed: the id that its baseline is stored under.
  std::string former_id{};

  // Seconds of silence after which a worker has hung.
  double timeout() const { return std::max(budget, 30.0); }

  // Changes what `settings` gives: the values of JUDGE flags, or of a suite's keys, by name.
  void apply(const Strings& settings);

  // The settings that judge this layer the same way, or with none the whole case.
  Strings settings_for(const std::string& layer) const;
};

// A flag that says how to judge.
struct JudgeOption {
  std::string_view name;
  // For the help; empty for a switch.
  std::string_view placeholder;
  // One sentence.
  std::string_view help;
  std::function<void(JudgeOptions& options, std::string_view name, const std::string& text)> apply;
  bool is_suite_key = true;
};

// With one for each limit of the table of metrics.
const std::vector<JudgeOption>& judge_options();

}  // namespace bench
