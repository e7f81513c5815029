#pragma once

#include <span>
#include <string_view>

#include "baselines/model/result.hpp"

namespace bench {

// The names under which workers report metrics.
inline constexpr const char* kSetupMetric = "setup_ns";
inline constexpr const char* kFirstIterationMetric = "first_iteration_ns";
inline constexpr const char* kCpuTimeMetric = "cpu_time_ns";
inline constexpr const char* kPeakMemoryMetric = "peak_memory_bytes";
// The part of the peak that is machine code. It is stored, but not judged by itself.
inline constexpr const char* kCodeMetric = "resident_code_bytes";

inline constexpr const char* kCacheMetric = "cache_bytes";
inline constexpr const char* kFirstTokenMetric = "time_to_first_token_ns";
inline constexpr const char* kPerTokenMetric = "time_per_token_ns";
// With several requests in flight, the time of a turn over its requests.
inline constexpr const char* kThroughputMetric = "time_per_request_ns";

// Reports show a million of either, as milliseconds or megabytes.
enum class Unit : uint8_t { nanoseconds, bytes };

// How users limit some metrics, and excuse them.
struct MetricLimit {
  // The flag and suite key that takes a percentage, and its help. Without a flag, the total's limit
  // applies.
  std::string_view flag;
  std::string_view help;
  // The key of a waiver, and the word for it in a baseline's log.
  std::string_view waiver_key;
  std::string_view word;
};

// Something that a round measures once, beside the times of its rows. More is worse.
struct Metric {
  // In a worker's report and in a result.
  std::string_view name;
  // In a comparison's JSON.
  std::string_view key;
  std::string_view title;
  Unit unit = Unit::nanoseconds;
  // As a fraction. Unless the metric `is_fixed`, this only decides what a report points out.
  double default_limit = 0;
  // Null for one that never fails.
  const MetricLimit* limit = nullptr;
  // Whether it fails at its default limit, which no flag changes.
  bool is_fixed = false;
  // Whether a case that has it on neither side may pass under its limit.
  bool is_optional = false;
  // Whether it grows with the total, and so is news only if it grew more.
  bool follows_total = false;
  // For one that is this quantile of the iterations' times; else 0.
  double quantile = 0;
  // Whether an iteration has it once for each token.
  bool is_per_token = false;
  // For one that the case's plan gives exactly; 0 where there is no plan.
  int64_t (*planned)(const CaseInfo& info) = nullptr;

  bool has_totals_limit() const { return limit != nullptr && limit->flag.empty(); }
  const char* shown_unit() const { return unit == Unit::bytes ? "MB" : "ms"; }
};

std::span<const Metric> metrics();
std::vector<std::string_view> stored_metric_names();
std::span<const MetricLimit> metric_limits();

// Each is absent for a case that makes no tokens, or does not say.
struct TokenPace {
  std::optional<double> per_second{};
  std::optional<double> first_ms{};
  // How fast it reads its prompt.
  std::optional<double> prompt_per_second{};
};

TokenPace token_pace(const CaseInfo& info, double iteration_ns);

}  // namespace bench
