#pragma once

#include "baselines/judge/circumstances.hpp"
#include "baselines/judge/evidence.hpp"
#include "baselines/judge/policy.hpp"

namespace bench {

// The part of the risk of a false alarm that one case's total has, or all its layers together.
double risk_of_a_level(const Policy& policy);

// What each row of one look at the samples is held to.
class RowThresholds {
 public:
  RowThresholds(const Samples& base, const Samples& head, Method method, const Policy& policy,
                const std::vector<Quantity>& quantities, const Circumstances& known);

  // Whether the total, the one operator and the one layer are the same time, with one limit.
  bool is_one_row() const { return is_one_row_; }

  // Whether the layers are benchmarks that bench ran, each of which is judged as a total.
  bool are_totals() const { return are_totals_; }

  // Under the row's own limit or `at_least` this one, whichever is wider.
  RowThreshold of(const Quantity& quantity, double at_least = 0) const;

  RowThreshold of_metrics(const Quantity& total) const;

  // The nanoseconds that new and changed layers may add together: the total's paired limit.
  double allowance_ns() const;

 private:
  std::optional<double> one_row_limit() const;

  const Samples& base_;
  Method method_;
  const Policy& policy_;
  double iteration_ns_;
  bool is_one_row_;
  bool are_totals_;
  // What all rows share.
  RowThreshold common_;
  std::array<size_t, 3> counts_{};
};

}  // namespace bench
