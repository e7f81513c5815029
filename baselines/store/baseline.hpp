#pragma once

#include <string>
#include <vector>

#include "baselines/formats/format.hpp"
#include "baselines/judge/policy.hpp"
#include "baselines/model/samples.hpp"

namespace bench {

inline constexpr Format kBaselineFormat{
    .name = "bench-baseline", .version = 1, .holds_outside_text = true};

enum class LogAction : uint8_t { update, rollback, pin, refine };

inline constexpr std::array<Named<LogAction>, 4> kLogActions = {{{"update", LogAction::update},
                                                                 {"rollback", LogAction::rollback},
                                                                 {"pin", LogAction::pin},
                                                                 {"refine", LogAction::refine}}};

struct LogEntry {
  LogAction action = LogAction::update;
  std::string date{};
  std::string commit{};
  std::string reason{};
  // What the action changed, in a sentence.
  std::string summary{};
  // The waiver_key() of each waiver that the update was accepted under, which is then spent.
  std::vector<std::string> waivers{};
};

// The reference of a program that cannot be copied: its commit, checked out and set up when it is
// needed.
struct Checkout {
  std::string commit{};
  // Where in it the commands run.
  std::string folder{};
  // A shell command, with placeholders; may be empty.
  std::string build{};

  // Of its folder, which cases share.
  std::string name() const;
};

// Earlier releases kept checkouts among the store's builds, where they are now only pruned.
inline constexpr std::string_view kCheckoutPrefix = "checkout-";

// One case on one kind of machine. The log is in the same file, so that one rename changes both.
struct Baseline {
  Samples side{};
  // The digest of the reference build; empty for a baseline made from files.
  std::string build{};
  // The digest of the baseline that this one replaced, if any.
  std::string previous{};
  // Oldest first.
  std::vector<LogEntry> log{};
  // With it, `build` names no folder, and only tells this reference from others.
  std::optional<Checkout> checkout{};
  // The digests of the files that the kept program needs and that are not kept with it.
  Strings used_files{};
  // Why the times cannot clear a case by themselves; empty if they can.
  std::string unfit{};
};

// Equal for equal waivers, and readable in a log.
std::string waiver_key(const Waiver& waiver);

Json baseline_json(const Baseline& baseline);
Baseline read_baseline(const Json& document, const std::string& origin);

}  // namespace bench
