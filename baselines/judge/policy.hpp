#pragma once

#include <array>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "baselines/model/comparison.hpp"

namespace bench {

// Patterns are those of the shell: * ? and [...].
bool matches_pattern(const std::string& pattern, const std::string& name);

// A limit, as a fraction, for the operators or the layers whose names match.
struct PatternLimit {
  Level level = Level::layer;
  std::string pattern{};
  double limit = 0;
};

// What a waiver may accept beside a slowdown.
enum class Accepted : uint8_t { outputs, not_finite, no_verdict };

inline constexpr std::array<Named<Accepted>, 3> kAccepted = {
    {{"outputs", Accepted::outputs},
     {"not-finite", Accepted::not_finite},
     {"no-verdict", Accepted::no_verdict}}};

// An intended change. The total and the operators are then judged without its layers.
struct Waiver {
  std::vector<std::string> layers{};
  double max_ratio = 1;
  std::string reason{};
  // The ratios that metrics may reach with it, by MetricLimit::waiver_key.
  std::map<std::string_view, double> max_metric_ratios{};
  // What the total may reach, if that is less than `max_ratio`. Without layers, any row may add to
  // that.
  std::optional<double> max_total_ratio{};
  std::set<Accepted> accepts{};

  bool operator==(const Waiver&) const = default;
};

// The default limits of paired rounds, and those of --strict, by Level.
inline constexpr std::array<double, 3> kPairedLimits = {0.03, 0.05, 0.10};
inline constexpr std::array<double, 3> kStrictLimits = {0.01, 0.02, 0.03};

struct Policy {
  // The user's limits as fractions, by Level. Where there is none, the method's default applies.
  std::array<std::optional<double>, 3> thresholds{};
  // Makes the defaults 1%, 2% and 3%, whatever the method.
  bool is_strict = false;
  // These come before `thresholds`; of several that match, the last.
  std::vector<PatternLimit> pattern_limits{};
  std::vector<Waiver> waivers{};
  // The finest level that can fail.
  Level fail_on = Level::layer;
  // If set, this layer alone decides.
  std::string only_layer{};
  // Whether saved runs from different kinds of machine get a verdict.
  bool across_machines = false;
  // How many cases share the chance of a false alarm.
  size_t case_count = 1;

  // The user's limits as fractions, by MetricLimit::flag.
  std::map<std::string_view, double> metric_thresholds{};
  // Without it, they fail where both sides should compute the same.
  std::optional<bool> different_outputs_fail{};
  // As a fraction of the base's largest value. Without it, the sides' types decide.
  std::optional<double> output_tolerance{};

  // The user's limit for a row, if there is one.
  std::optional<double> limit_for(Level level, const std::string& name) const;

  // Only from `pattern_limits`.
  std::optional<double> named_limit(Level level, const std::string& name) const;

  // That of the total in paired rounds.
  double paired_limit() const {
    return thresholds[0].value_or((is_strict ? kStrictLimits : kPairedLimits)[0]);
  }

  // The most generous waiver of a layer, of the whole case, or of that; null if it has none.
  const Waiver* waiver_for(const std::string& layer) const;
  const Waiver* waiver_of_total() const;
  const Waiver* waiver_for(Accepted what) const;
};

}  // namespace bench
