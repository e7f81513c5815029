#include "harness/cases/suite_change.hpp"

#include <algorithm>
#include <ranges>

#include "harness/cases/case_spec.hpp"

namespace bench {

SuiteChange::SuiteChange(const Suite& base, const Suite& proposed) {
  // By all that makes a case apart from its name: those that went, and those that came.
  std::map<std::string, std::array<std::vector<std::string>, 2>> unmatched;
  const auto kind_of = [](CaseSpec spec) {
    const char* unless_program = spec.has("model") ? "model" : "other";
    spec.set("name", spec.has("cmd") ? "program" : unless_program);
    return spec.id();
  };
  const std::vector<std::string> known = case_ids(base, {});
  for (const SuiteEntry& entry : proposed.entries) {
    for (const CaseSpec& spec : expand_sweeps(entry.case_options)) {
      Strings& places = places_[spec.id()];
      for (const auto& [name, text] : entry.case_options) {
        const CaseOption& option = case_option(name);
        if (option.role == OptionRole::implementation &&
            (option.is_subject || option.with_paths != nullptr))
          places[name] = text;
      }
      if (std::ranges::count(known, spec.id()) == 0 && spec.has_files())
        unmatched[kind_of(spec)][1].push_back(spec.id());
    }
  }
  for (const SuiteEntry& entry : base.entries) {
    for (const CaseSpec& spec : expand_sweeps(entry.case_options)) {
      if (places_.contains(spec.id())) {
        successors_[spec.id()] = spec.id();
      } else {
        successors_[spec.id()] = "";
        unmatched[kind_of(spec)][0].push_back(spec.id());
      }
    }
  }
  for (const auto& [kind, ids] : unmatched) {
    if (ids[0].size() == 1 && ids[1].size() == 1) successors_[ids[0][0]] = ids[1][0];
  }
}

std::string SuiteChange::successor(const std::string& id) const {
  return successors_.contains(id) ? successors_.at(id) : "";
}

bool SuiteChange::is_successor(const std::string& id) const {
  return std::ranges::count(successors_ | std::views::values, id) > 0;
}

Strings SuiteChange::places(const std::string& id) const {
  return successor(id).empty() ? Strings() : places_.at(successor(id));
}

}  // namespace bench
