#pragma once

#include "baselines/judge/policy.hpp"
#include "baselines/judge/quantities.hpp"

namespace bench {

// Why these sides' times cannot be compared at all, if they cannot.
Reason why_incomparable(const CaseInfo& base, const CaseInfo& head, Method method,
                        bool across_machines = false);

// How much of a case its rows can answer for.
struct Coverage {
  // Where the sides are meant to have other layers, the total alone decides.
  bool is_total_only = false;
  // Each could hide a regression, and so stands in the way of a pass.
  std::vector<Reason> gaps{};
  // These could not.
  std::vector<Reason> notes{};
};

Coverage coverage_of(const Samples& base, const Samples& head,
                     const std::vector<Quantity>& quantities, const Policy& policy);

}  // namespace bench
