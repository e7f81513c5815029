#pragma once

#include "baselines/model/comparison.hpp"
#include "reports/document.hpp"

namespace bench {

// How the verdict was reached.
Document case_method(const Outcome& each);

// "set-up 12.0 -> 13.5 ms"
std::string metric_text(const Metric& metric, const Change& change);

}  // namespace bench
