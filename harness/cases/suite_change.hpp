#pragma once

#include <set>

#include "harness/cases/case_spec.hpp"
#include "harness/cases/suite.hpp"

namespace bench {

// Whether they ask for the same work, however it is done.
bool have_same_workload(const CaseSpec& a, const CaseSpec& b);

// The workload and the name of `before`, done as `after` does it.
CaseSpec with_implementation(const CaseSpec& before, const CaseSpec& after);

// How the cases of a suite stand to those of an earlier version of it. A case that was renamed, or
// got other options, is followed.
class SuiteChange {
 public:
  SuiteChange() = default;
  SuiteChange(const Suite& before, const Suite& after);

  bool had(const std::string& id) const { return before_.contains(id); }

  // The case that takes an earlier one's place, and the other way round. Null if there is none.
  const CaseSpec* successor(const std::string& id) const;
  const CaseSpec* predecessor(const std::string& id) const;

  // For a case that went or came without a partner: the cases that it may have been renamed to or
  // from, with commas between them.
  std::string candidates(const std::string& id) const;

 private:
  using Cases = std::map<std::string, CaseSpec>;

  // Pairs the unmatched cases that have the same key, where each is the other's nearest.
  void match_by(const std::function<std::string(const CaseSpec&)>& key, bool needs_likeness);

  Cases before_;
  Cases after_;
  Strings successors_;
  // Those that are not yet matched.
  std::set<std::string> gone_;
  std::set<std::string> come_;
};

}  // namespace bench
