#pragma once

#include "baselines/judge/evidence.hpp"
#include "baselines/judge/policy.hpp"

namespace bench {

// What each row of one look at the samples is held to.
class RowThresholds {
 public:
  RowThresholds(const Samples& base, const Samples& head, Method method, const Policy& policy,
                const std::vector<Quantity>& quantities);

  // Under the row's own limit or `at_least` this one, whichever is wider.
  RowThreshold of(const Quantity& quantity, double at_least = 0) const;

  // A new row has no time to be set against. It may add as much as a row of this many nanoseconds
  // may lose.
  double typical_small_row_ns(Level level) const;

 private:
  const Samples& base_;
  Method method_;
  const Policy& policy_;
  double iteration_ns_;
  // What all rows share.
  RowThreshold common_;
  std::array<size_t, 3> counts_{};
};

}  // namespace bench
