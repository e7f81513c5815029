#pragma once

#include <functional>
#include <map>

#include "baselines/judge/policy.hpp"
#include "baselines/judge/quantities.hpp"

namespace bench {

// Applies waivers to the quantities of one judgement.
class WaiverCheck {
 public:
  // Compares a quantity under its own limit or `at_least` this one, whichever is wider.
  using Compare = std::function<Change(const Quantity& quantity, double at_least)>;

  WaiverCheck(const Samples& base, const Samples& head, const std::vector<Quantity>& quantities,
              const Policy& policy);

  // For a quantity that did not pass. It is waived if it stays within the waiver's ratio and all in
  // it that has no waiver passes. Returns the comparison that decides.
  Change review(const Quantity& quantity, Change change, const Compare& compare_quantity);

  // A new layer has no ratio to be held to, so a waiver that names it lets it pass. The total still
  // has one.
  bool covers(const Series* part) const { return waivers_.contains(part); }
  void spend(const Series* part);

  // Whether a waiver accepts that. It then counts as needed.
  bool accepts(Accepted what);

  // Of the waivers that some review needed.
  const std::vector<std::string>& reasons() const { return reasons_; }

 private:
  Change review_by_layers(const Quantity& quantity, Change change, const Compare& compare_quantity);
  void spend(const Waiver& waiver);

  const Samples& base_;
  const Samples& head_;
  const Policy& policy_;
  std::map<const Series*, const Waiver*> waivers_;
  std::vector<std::string> reasons_;
};

// Lets each metric grow as far as some waiver allows.
void waive_metrics(const std::vector<Waiver>& waivers, Diff& found);

// Lets a case without a verdict pass if a waiver accepts that. One that looks slower stays as it
// is.
void waive_lack_of_verdict(const Policy& policy, Outcome& outcome);

// For a case that passed.
void warn_of_idle_waivers(const Policy& policy, Outcome& outcome);

}  // namespace bench
