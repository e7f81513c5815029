#include "baselines/model/metrics.hpp"

namespace bench {
namespace {

constexpr std::array<MetricLimit, 2> kMetricLimits = {
    {{"memory-threshold", "Fail if the process's peak memory grows by more than this.",
      "max-memory-ratio", "memory"},
     {"setup-threshold", "Fail if set-up or the first iteration is this much slower.",
      "max-setup-ratio", "set-up"}}};
constexpr const MetricLimit* kMemoryLimit = kMetricLimits.data();
constexpr const MetricLimit* kSetupLimit = &kMetricLimits[1];

int64_t planned_bytes(const CaseInfo& info) {
  return info.memory ? info.memory->peak_weight_bytes + info.memory->peak_activation_bytes : 0;
}

constexpr std::array kMetrics = {
    // Many traces hold no set-up but that of their first iteration.
    Metric{.name = kSetupMetric,
           .key = "setup",
           .title = "set-up",
           .default_limit = 0.25,
           .limit = kSetupLimit,
           .is_optional = true},
    Metric{.name = kFirstIterationMetric,
           .key = "first_iteration",
           .title = "first iteration",
           .default_limit = 0.25,
           .limit = kSetupLimit},
    Metric{.name = kCpuTimeMetric,
           .key = "cpu_time",
           .title = "CPU time",
           .default_limit = 0.10,
           .follows_total = true},
    Metric{.name = "planned_bytes",
           .key = "memory",
           .title = "memory for weights and activations",
           .unit = Unit::bytes,
           .default_limit = 0.05,
           .limit = kMemoryLimit,
           .is_fixed = true,
           .planned = planned_bytes},
    Metric{.name = kPeakMemoryMetric,
           .key = "process_memory",
           .title = "peak memory",
           .unit = Unit::bytes,
           .default_limit = 0.10,
           .limit = kMemoryLimit}};

}  // namespace

std::span<const Metric> metrics() { return kMetrics; }
std::span<const MetricLimit> metric_limits() { return kMetricLimits; }

}  // namespace bench
