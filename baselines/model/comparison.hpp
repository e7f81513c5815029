#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "base/spelling.hpp"
#include "baselines/model/metrics.hpp"
#include "baselines/model/outputs_check.hpp"
#include "baselines/model/reasons.hpp"
#include "baselines/model/samples.hpp"

namespace bench {

enum class Level : uint8_t { total, op, layer };
enum class RowVerdict : uint8_t { same, slower, faster, unclear, added, removed, waived };

// In rising order of precedence over several cases.
enum class Verdict : uint8_t { skipped, pass, inconclusive, error, regression };

// How the samples were taken, which decides what they can prove.
enum class Method : uint8_t {
  // Both sides ran in each round.
  paired,
  // Fresh rounds against a baseline's numbers.
  stored,
  // Saved runs on both sides; no more can be had.
  files,
  // None were needed, since the sides use nothing that differs.
  identical,
};

// How the two sides of a paired round run, the sharpest way first.
enum class Overlap : uint8_t {
  // At once on one core, where the kernel alternates them. For the layers they take turns on it.
  shared_core,
  // Both are ready, and one runs at a time.
  turns,
  // One is gone before the other starts.
  apart,
};

inline constexpr std::array<Named<Level>, 3> kLevels = {
    {{"total", Level::total}, {"op", Level::op}, {"layer", Level::layer}}};
inline constexpr std::array<Named<RowVerdict>, 7> kRowVerdicts = {{{"same", RowVerdict::same},
                                                                   {"slower", RowVerdict::slower},
                                                                   {"faster", RowVerdict::faster},
                                                                   {"unclear", RowVerdict::unclear},
                                                                   {"added", RowVerdict::added},
                                                                   {"removed", RowVerdict::removed},
                                                                   {"waived", RowVerdict::waived}}};
inline constexpr std::array<Named<Verdict>, 4> kVerdicts = {
    {{"pass", Verdict::pass},
     {"inconclusive", Verdict::inconclusive},
     {"error", Verdict::error},
     {"regression", Verdict::regression}}};

// See FunctionTime.
struct FunctionChange {
  std::string name{};
  std::string library{};
  double base_ms = 0;
  double head_ms = 0;
  int64_t line = 0;
  std::string under{};

  double added_ms() const { return head_ms - base_ms; }
};

// The time in one chain of calls, of which the first is a layer.
struct StackChange {
  std::vector<std::string> frames{};
  double base_ms = 0;
  double head_ms = 0;
};

// The total, one operator or one layer, on both sides. Times are per iteration.
struct Change {
  std::string name{};
  std::string op{};
  double base_ms = 0;
  double head_ms = 0;
  // head / base, and its interval. All three are 0 for a row that only one side has.
  double ratio = 0;
  double low = 0;
  double high = 0;
  // The slowdown, as a fraction, above which this row fails.
  double limit = 0;
  // The head would not have passed had it been this much slower; 0 if the samples are too few to
  // tell.
  double detectable = 0;
  RowVerdict verdict = RowVerdict::unclear;
  std::vector<Cause> causes{};
  // The base's name for a layer that was renamed, fused or split.
  std::string base_name{};

  // Of the logarithm of the ratio, where the rounds were paired; else 0.
  double standard_error = 0;

  // For an added row: whether it has a part in what the new and changed layers add beyond their
  // limit.
  bool exceeds_limit = false;
  // Whether it is about a cost that a short round may miss.
  bool needs_long_rounds = false;
  // For a failing row: those whose time grew, by falling difference.
  std::vector<FunctionChange> functions{};

  double added_ms() const { return head_ms - base_ms; }
  // Whether it passes although it is slower by twice the margin of its interval.
  bool is_slower_within_limit() const {
    return verdict == RowVerdict::same && standard_error > 0 && low * low > ratio;
  }
  bool fails() const { return verdict == RowVerdict::slower || exceeds_limit; }
};

// A metric on both sides. Bytes are in the place of milliseconds, as megabytes.
struct MetricChange {
  const Metric* metric = nullptr;
  Change change{};
  // Whether it can fail the case.
  bool decides = false;
};

struct Percentile {
  int64_t percent = 0;
  double base_ms = 0;
  double head_ms = 0;
};

// What the judge found.
struct Diff {
  // Absent when nothing was measured.
  std::optional<Change> total{};
  std::vector<Change> ops{};
  std::vector<Change> layers{};
  // Those that both sides measured, in the order of their table.
  std::vector<MetricChange> metrics{};
  // Of the total.
  std::vector<Percentile> percentiles{};
  OutputsCheck outputs{};
  // How the two sides' machines, libraries and settings differ.
  std::vector<Cause> differences{};
  // The reasons of the waivers that let some row pass.
  std::vector<std::string> waivers{};
  // In the layers' order, and within a layer sorted by their frames. Only a failure is sampled.
  std::vector<StackChange> stacks{};
  // The total of a paired gate, with each side run alone as its user would run it.
  std::optional<Change> plain{};
};

// What the findings rest on.
struct Evidence {
  Method method = Method::paired;
  // A file that was saved without the sides' times still has these.
  int64_t base_rounds = 0;
  int64_t head_rounds = 0;
  double seconds = 0;
  Samples base{};
  Samples head{};
  // The digest of the kept build that served as the base; empty if none did.
  std::string reference_build{};
  Overlap overlap = Overlap::turns;
  // Why the rounds were not paired more sharply, and what was done to make them sharper.
  std::vector<Reason> pairing{};
  // Whether the rounds held the sides' thread pools to one thread.
  bool is_on_one_thread = false;
  // On each side: the totals that were timed, and the most iterations of one process.
  int64_t iterations = 0;
  int64_t longest_round = 0;
};

// What a case without a verdict leaves open, the least grave first.
enum class Doubt : uint8_t {
  // All was measured and nothing looks slower, but some intervals are too wide.
  precision,
  // Something was not measured, could not be compared, or is known only roughly.
  coverage,
  // A row looks slower than its limit allows, and that is not proven.
  slowdown,
};

inline constexpr std::array<Named<Doubt>, 3> kDoubts = {{{"precision", Doubt::precision},
                                                         {"coverage", Doubt::coverage},
                                                         {"slowdown", Doubt::slowdown}}};

// How one case ended: skipped, failed with an error, or judged.
struct Outcome {
  std::string id{};
  Verdict verdict = Verdict::inconclusive;
  // For every verdict but a regression. A pass has one only if its base is broken.
  Reason reason{};
  Evidence evidence{};
  Diff diff{};
  std::vector<std::string> warnings{};
  // What was asked for and not judged, beside what `reason` says.
  std::vector<Reason> not_checked{};
  // A command that judges the worst layer alone, and one that makes the head the baseline.
  std::string reproduce{};
  std::string accept{};
  // Where a suite's waivers accept slowdowns instead: the JSON of one that would accept this.
  std::string waiver{};
  // Only for a case without a verdict.
  Doubt doubt = Doubt::coverage;
};

// The gravest doubt that a job may be left with and still succeed. A slowdown is never one.
enum class Tolerated : uint8_t { none, precision, coverage };

struct Comparison {
  std::vector<Outcome> cases{};
  std::optional<Shard> shard{};
  // The cases of a sweep that this machine or backend cannot serve.
  std::vector<Outcome> skipped{};

  void add(Outcome outcome);
  // That of the whole job: the gravest of its cases', apart from those that are tolerated. A job
  // that judged nothing has none, unless it is one of several shards.
  Verdict verdict(Tolerated tolerated = Tolerated::none) const;
};

// The rows with one of the verdicts, by falling size of their change in milliseconds.
std::vector<const Change*> ranked(const std::vector<Change>& changes,
                                  std::initializer_list<RowVerdict> verdicts);

// The rows that fail, in the same order.
std::vector<const Change*> failing(const std::vector<Change>& changes);

// The same by falling ratio, for benchmarks, whose times have nothing to do with each other.
std::vector<const Change*> failing_most(const std::vector<Change>& changes);

// The method's name in reports and JSON.
std::string method_name(Method method);

}  // namespace bench
