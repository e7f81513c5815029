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

}  // namespace bench
