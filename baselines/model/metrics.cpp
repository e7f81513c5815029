#include "baselines/model/metrics.hpp"

namespace bench {
namespace {

constexpr std::array<MetricLimit, 5> kMetricLimits = {
    {{"memory-threshold", "Fail if the process's peak memory grows by more than this.",
      "max-memory-ratio", "memory"},
     {"setup-threshold", "Fail if set-up or the first iteration is this much slower.",
      "max-setup-ratio", "set-up"},
     {"tail-threshold", "Fail if the 99th percentile of a request's time is this much slower.",
      "max-tail-ratio", "tail"},
     {"", "", "max-token-ratio", "tokens"},
     {"", "", "max-throughput-ratio", "throughput"}}};
constexpr const MetricLimit* kMemoryLimit = kMetricLimits.data();
constexpr const MetricLimit* kSetupLimit = &kMetricLimits[1];
constexpr const MetricLimit* kTailLimit = &kMetricLimits[2];
constexpr const MetricLimit* kTokenLimit = &kMetricLimits[3];
constexpr const MetricLimit* kThroughputLimit = &kMetricLimits[4];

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
           .limit = kMemoryLimit},
    Metric{.name = kCacheMetric,
           .key = "cache_memory",
           .title = "cache of keys and values",
           .unit = Unit::bytes,
           .default_limit = 0.10},
    Metric{.name = "p99_ns",
           .key = "tail",
           .title = "99th percentile",
           .default_limit = 0.25,
           .limit = kTailLimit,
           .follows_total = true,
           .quantile = 0.99},
    Metric{.name = kFirstTokenMetric,
           .key = "time_to_first_token",
           .title = "time to the first token",
           .limit = kTokenLimit},
    Metric{.name = kPerTokenMetric,
           .key = "time_per_token",
           .title = "time per token",
           .limit = kTokenLimit,
           .is_per_token = true},
    Metric{.name = kThroughputMetric,
           .key = "throughput",
           .title = "time between answers under load",
           .limit = kThroughputLimit}};

}  // namespace

std::span<const Metric> metrics() { return kMetrics; }
std::span<const MetricLimit> metric_limits() { return kMetricLimits; }

std::vector<std::string_view> stored_metric_names() {
  std::vector<std::string_view> names = {kCodeMetric};
  for (const Metric& metric : kMetrics) names.push_back(metric.name);
  return names;
}

TokenPace token_pace(const CaseInfo& info, double iteration_ns) {
  TokenPace pace;
  const auto metric = [&](const char* name) {
    const double own = info.metrics.contains(name) ? static_cast<double>(info.metrics.at(name)) : 0;
    return info.traits.total_is == name ? iteration_ns : own;
  };
  if (metric(kPerTokenMetric) > 0 && info.traits.total_is.empty()) {
    pace.per_second = 1e9 / metric(kPerTokenMetric);
  } else if (info.tokens && iteration_ns > 0) {
    pace.per_second = 1e9 * static_cast<double>(*info.tokens) / iteration_ns;
  }
  if (metric(kFirstTokenMetric) > 0) pace.first_ms = to_ms(metric(kFirstTokenMetric));
  if (const double prompt = property_number(info.config, "prompt"); prompt > 0 && pace.first_ms)
    pace.prompt_per_second = 1e3 * prompt / *pace.first_ms;
  return pace;
}

}  // namespace bench
