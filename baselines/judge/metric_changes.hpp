#pragma once

#include "baselines/judge/evidence.hpp"
#include "baselines/judge/policy.hpp"

namespace bench {

// The user's limit for the metric, as a fraction. With one, the metric can fail the case.
std::optional<double> chosen_limit(const Metric& metric, const Policy& policy);

// None unless both sides measured it in every round. `threshold` needs no limits.
std::optional<MetricChange> compare_metric(const Metric& metric, const Samples& base,
                                           const Samples& head, Method method, const Policy& policy,
                                           RowThreshold threshold);

}  // namespace bench
