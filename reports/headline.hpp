#pragma once

#include <string>

#include "baselines/model/comparison.hpp"

namespace bench {

// The answer in a few sentences, which begin with what failed.
std::string headline(const Outcome& comparison);

// A few words on what failed or stood in the way, for a list of cases. Empty for a pass.
std::string deciding_reason(const Outcome& comparison);

// Whether most layers, holding most of the time, slowed along with the total.
bool is_broad(const Outcome& comparison, const Change& total);

// Which rows account for a total that is slower.
std::string blame(const Outcome& comparison, const Change& total);

// Empty unless the metric got worse.
std::string metric_sentence(const MetricChange& each, const Change& total);

// Whether it is a suite of benchmarks that bench ran, whose sum says little.
bool is_judged_by_benchmark(const Outcome& comparison);
// "40 benchmarks: 1 slower, 39 within the limit"
std::string tally_of_benchmarks(const Outcome& comparison);
// A sentence that names the faster ones; empty if there are none.
std::string gains_of_benchmarks(const Outcome& comparison);

// The slower rows that a waiver lets pass; empty if there is none.
std::string waived_sentence(const Outcome& comparison);

// Of both phases of a language model; empty for any other case.
std::string token_rates(const Outcome& comparison);

}  // namespace bench
