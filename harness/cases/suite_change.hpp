#pragma once

#include "harness/cases/suite.hpp"

namespace bench {

// How the suite of a pull request stands to that of its merge base.
class SuiteChange {
 public:
  SuiteChange() = default;
  SuiteChange(const Suite& base, const Suite& proposed);

  // The id of the proposed case that takes this one's place: its own, or that of the only new case
  // with the same options, if it is the only such case that went. Empty if there is none.
  std::string successor(const std::string& id) const;

  bool is_successor(const std::string& id) const;
  bool has_base_case(const std::string& id) const { return successors_.contains(id); }

  // The CASE options that say where that successor's files are, so that a model may move.
  Strings places(const std::string& id) const;

 private:
  Strings successors_;
  std::map<std::string, Strings> places_;
};

}  // namespace bench
