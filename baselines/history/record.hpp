#pragma once

#include <string>
#include <vector>

#include "baselines/formats/format.hpp"
#include "baselines/model/comparison.hpp"

namespace bench {

inline constexpr Format kRecordFormat{
    .name = "bench-history-record", .version = 1, .holds_outside_text = true};

// What one paired comparison says of one row.
struct RowRatio {
  Level level = Level::total;
  std::string name{};
  double log_ratio = 0;
  double standard_error = 0;
  // The gate's limit, as a fraction.
  double limit = 0;
  // The head's time on that run's machine; 0 in the records of older releases.
  double head_ms = 0;
  // How this row differed from the baseline's, in words.
  std::string cause{};
};

// A metric is recorded among the operators, under its title in parentheses. Null for other rows.
const Metric* metric_of_row(Level level, const std::string& name);

enum class RecordKind : uint8_t {
  // A gate: today's code against the baseline's build.
  run,
  // A baseline update: the new build against the old one.
  link,
  // Today's code against the pinned build.
  pinned,
};

// Each is a file of its own, so that parallel jobs and git branches merge without conflict.
struct Record {
  RecordKind kind = RecordKind::run;
  std::string id{};
  std::string date{};
  std::string commit{};
  std::string machine{};
  Verdict verdict = Verdict::inconclusive;
  // Digests of reference builds. Only a link has a head.
  std::string base_build{};
  std::string head_build{};
  int64_t rounds = 0;
  // Empty unless the rounds were paired: other times do not carry over between machines.
  std::vector<RowRatio> rows{};
  // How the whole case differed from the baseline, in words.
  std::vector<std::string> causes{};
  // Why it did not pass, in words.
  std::string reason{};
  // Those that name the case on a command line.
  std::string flags{};
};

// Fills in what the comparison knows; the caller adds the date, commit, machine and builds.
Record record_of(RecordKind kind, const Outcome& comparison);

Json record_json(const Record& record);
Record read_record(const Json& document, const std::string& origin);

}  // namespace bench
