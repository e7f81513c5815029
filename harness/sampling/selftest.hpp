#pragma once

#include <array>
#include <functional>
#include <vector>

#include "harness/cases/case_spec.hpp"
#include "harness/cases/judge_options.hpp"

namespace bench {

enum class Planted : uint8_t { nothing, network, layer };

inline constexpr std::array<Named<Planted>, 3> kPlanted = {
    {{"unchanged", Planted::nothing}, {"network", Planted::network}, {"layer", Planted::layer}}};

// The outcomes of all trials of one method with one kind of planted slowdown.
struct TrialCounts {
  Method method = Method::paired;
  Planted planted = Planted::nothing;
  // As a fraction.
  double slowdown = 0;
  int64_t trials = 0;
  int64_t passed = 0;
  int64_t flagged = 0;
  // Flagged, and for a planted layer with that layer blamed and no other.
  int64_t caught = 0;
  // Of each trial that passed.
  std::vector<double> seconds{};
  std::vector<double> detectable{};

  int64_t undecided() const { return trials - passed - flagged; }
};

struct SelftestPlan {
  std::vector<Method> methods{};
  std::vector<Planted> kinds{};
  // Of each method and kind.
  int64_t trials = 0;
  // As a fraction. Without it, each kind is half as much again as its default limit, or
  // thereabouts.
  std::optional<double> slowdown{};
};

struct SelftestResult {
  std::string id{};
  std::vector<TrialCounts> counts{};
  // Whole runs of `bench run --iterations 15`, taken between the trials.
  std::vector<double> run_seconds{};
  // Why it ended early; empty if it did not.
  std::string cut_short{};
};

// The few layers whose share of the iteration is nearest to 1%.
std::vector<std::string> layers_near_one_percent(const Samples& side);

// Runs the trials in random order. A slowdown is a real delay in the worker, of which nothing
// reaches the judge but the times.
SelftestResult run_selftest(const CaseSpec& spec, const SelftestPlan& plan,
                            const JudgeOptions& options);

}  // namespace bench
