#pragma once

#include "baselines/model/result.hpp"
#include "reports/document.hpp"

namespace bench {

inline constexpr const char* kRankingNotice =
    "The cases took turns, two at a time. A ratio is to the first case's time, with its 99% "
    "interval. Cases whose place has = are level: they could not be told apart.";

// The options in which the measured cases differ.
std::vector<std::string> varying_options(const Result& result);

// One row per case, with a column for each of those.
Table sweep_table(const Result& result);

// These three are for a result that has a ranking. The table's rows are in its order.
Table ranking_table(const Result& result);
std::string winner_sentence(const Result& result);
Document winner_and_entry(const Result& result);

// The cases that failed or were skipped, with their reasons.
Document absent_cases(const Result& result);

// What a report of several cases ends with; empty for a single one.
Document sweep_summary(const Result& result);

// The fastest case whose outputs are not wrong.
const RankedCase& winner_of(const Result& result);

// The place among the result's cases of one that it ranks.
size_t index_of(const RankedCase& ranked, const Result& result);

}  // namespace bench
