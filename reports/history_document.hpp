#pragma once

#include "baselines/history/trend.hpp"
#include "reports/document.hpp"

namespace bench {

Document history_document(const std::vector<Trend>& trends);
std::string write_history_json(const std::vector<Trend>& trends);
std::string write_history_html(const std::vector<Trend>& trends);

// The drift and the change points of one case.
Document trend_findings(const Trend& trend);

// The last runs, newest first.
Table run_table(const Trend& trend, size_t most);

// Between which commits a step happened, or between which runs if the commits are not known.
std::string step_place(const Trend& trend, const RowTrend& row, const Shift& shift);

// Why drift was not checked, and what to do about it.
std::string drift_gap_text(DriftGap gap);

}  // namespace bench
