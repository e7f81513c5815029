#pragma once

#include "baselines/model/comparison.hpp"
#include "reports/html/markup.hpp"

// The parts of a report. Each is empty where there is no data for it.
namespace bench::html {

// Each layer's change in execution order, and where the added time went.
std::string change_charts(const Outcome& each);

std::string flame_graph(const Outcome& each);

// With `in_full`, every layer; else only those that moved. A row opens to its samples.
std::string change_tables(const Outcome& each, bool in_full);

std::string time_charts(const Outcome& each);
std::string distribution_figure(const Outcome& each);
// Its layers and operators lead to the timeline of that anchor, if there is one.
std::string time_charts(const Case& result, const std::string& timeline);
std::string scaling_charts(const Result& result);

// The suite entry of the winner, the ranking, and the layers of two cases that the reader chooses.
std::string ranking(const Result& result);

// As many iterations as `most_marks` allows, among them `chosen` (from 1; 0 for a typical one).
std::string timeline(const Case& result, size_t chosen, size_t most_marks);

// One column for each, the differences first.
std::string environment_table(const std::vector<std::pair<std::string, const CaseInfo*>>& sides);

}  // namespace bench::html
