#pragma once

#include "baselines/history/trend.hpp"
#include "reports/document.hpp"

namespace bench {

// The cases of a store, with what their repository adds.
struct History {
  std::vector<Trend> trends{};
  // The repository's address on the web; empty if that is not known.
  std::string remote{};
  // Of the commits at which steps were first seen: the first parent, or nothing if git lacks it.
  Strings parents{};
  // As by day_number().
  int64_t today = 0;
};

Document history_document(const History& history);
std::string write_history_json(const History& history);
std::string write_history_html(const History& history);

// The parts that these reports are made of.

inline std::string day_of(const Record& run) { return run.date.substr(0, 10); }
inline std::string short_commit(const Record& run) { return run.commit.substr(0, 10); }

// Whether there is a pin, and how far the case has drifted.
Document drift_findings(const Trend& trend);

// "total +12.0%", for the row that leads the step.
std::string step_size_text(const Trend& trend, const HistoryStep& step);

// Its title, what differed, its rows with their causes, and the command that finds its commit.
Document step_document(const History& history, const Trend& trend, const HistoryStep& step);

// For each kind of machine that it fails on: the commits that the failure came with, and the
// command that finds the one.
Document failure_findings(const History& history, const Trend& trend);

// " on KIND" if the case has run on several, and else nothing.
std::string on_machine(const Trend& trend, const std::string& machine);

// Why drift was not checked, and what to do about it.
std::string drift_gap_text(DriftGap gap);

}  // namespace bench
