#include "harness/cases/suite_change.hpp"

#include <algorithm>

namespace bench {
namespace {

std::map<std::string, CaseSpec> cases_by_id(const Suite& suite) {
  std::map<std::string, CaseSpec> cases;
  for (const SuiteEntry& entry : suite.entries) {
    for (const CaseSpec& spec : expand_sweeps(entry.case_options)) cases.emplace(spec.id(), spec);
  }
  return cases;
}

std::string bare_name(const CaseSpec& spec) {
  if (spec.has("name") || spec.has("net")) return spec.text(spec.has("name") ? "name" : "net");
  return spec.has("model") ? Path(spec.text("model")).stem().string() : spec.text("problem");
}

// Without the folder, which differs between checkouts.
std::string what_runs(const CaseSpec& spec) {
  return spec.text("net") + spec.text("problem") + spec.text("cmd") +
         Path(spec.text("model")).filename().string();
}

// Only the user's own files can be renamed.
std::string sort_of(const CaseSpec& spec) {
  if (spec.has("cmd")) return "program";
  return spec.has("model") ? "model" : "";
}

size_t differing_options(const CaseSpec& a, const CaseSpec& b, OptionRole role) {
  const std::array configs = {a.config(), b.config()};
  return static_cast<size_t>(std::ranges::count_if(case_options(), [&](const CaseOption& option) {
    const std::string name(option.name);
    return option.role == role && option.is_in_id() &&
           property_text(configs[0], name) != property_text(configs[1], name);
  }));
}

std::string spelling_of(const CaseSpec& spec) { return bare_name(spec) + " " + what_runs(spec); }

std::array<size_t, 3> distance(const CaseSpec& a, const CaseSpec& b) {
  return {differing_options(a, b, OptionRole::workload),
          differing_options(a, b, OptionRole::implementation),
          edit_distance(spelling_of(a), spelling_of(b))};
}

// Null if two are as near.
const CaseSpec* nearest_case(const CaseSpec& to, const std::vector<const CaseSpec*>& cases) {
  std::multimap<std::array<size_t, 3>, const CaseSpec*> by_distance;
  for (const CaseSpec* each : cases) by_distance.emplace(distance(to, *each), each);
  return by_distance.empty() || by_distance.count(by_distance.begin()->first) > 1
             ? nullptr
             : by_distance.begin()->second;
}

}  // namespace

bool have_same_workload(const CaseSpec& a, const CaseSpec& b) {
  return differing_options(a, b, OptionRole::workload) == 0 &&
         (a.has_files() || b.has_files() || what_runs(a) == what_runs(b));
}

CaseSpec with_implementation(const CaseSpec& before, const CaseSpec& after) {
  CaseSpec spec = after;
  for (const CaseOption& option : case_options()) {
    const std::string name(option.name);
    if (option.role == OptionRole::implementation ||
        (option.is_subject && (before.has_files() || after.has_files())))
      continue;
    spec.unset(name);
    if (before.was_given(name)) spec.set(name, before.text(name));
  }
  if (spec.has("cmd") && !spec.has("name")) spec.set("name", bare_name(before));
  return spec;
}

SuiteChange::SuiteChange(const Suite& before, const Suite& after)
    : before_(cases_by_id(before)), after_(cases_by_id(after)) {
  for (const auto& [id, spec] : before_) {
    if (after_.contains(id)) {
      successors_[id] = id;
    } else {
      gone_.insert(id);
    }
  }
  for (const auto& [id, spec] : after_) {
    if (!before_.contains(id)) come_.insert(id);
  }
  match_by(bare_name, false);
  match_by(what_runs, false);
  match_by(sort_of, true);
}

void SuiteChange::match_by(const std::function<std::string(const CaseSpec&)>& key,
                           bool needs_likeness) {
  std::map<std::string, std::array<std::vector<const CaseSpec*>, 2>> groups;
  for (const std::string& id : gone_) groups[key(before_.at(id))][0].push_back(&before_.at(id));
  for (const std::string& id : come_) groups[key(after_.at(id))][1].push_back(&after_.at(id));
  groups.erase("");
  const size_t unmatched = gone_.size();
  for (const auto& [name, sides] : groups) {
    for (const CaseSpec* old : sides[0]) {
      const CaseSpec* next = nearest_case(*old, sides[1]);
      if (next == nullptr || nearest_case(*next, sides[0]) != old) continue;
      // Where cases were also added or removed, the nearest may be a stranger.
      if (needs_likeness && sides[0].size() != sides[1].size() &&
          2 * edit_distance(bare_name(*old), bare_name(*next)) >
              std::max(bare_name(*old).size(), bare_name(*next).size()))
        continue;
      successors_[old->id()] = next->id();
      gone_.erase(old->id());
      come_.erase(next->id());
    }
  }
  if (gone_.size() < unmatched) match_by(key, needs_likeness);
}

const CaseSpec* SuiteChange::successor(const std::string& id) const {
  return successors_.contains(id) ? &after_.at(successors_.at(id)) : nullptr;
}

const CaseSpec* SuiteChange::predecessor(const std::string& id) const {
  const auto found = std::ranges::find(successors_, id, &Strings::value_type::second);
  return found == successors_.end() ? nullptr : &before_.at(found->first);
}

std::string SuiteChange::candidates(const std::string& id) const {
  const bool is_gone = gone_.contains(id);
  if (!is_gone && !come_.contains(id)) return {};
  const std::string sort = sort_of((is_gone ? before_ : after_).at(id));
  std::string names;
  for (const std::string& other : is_gone ? come_ : gone_) {
    if (!sort.empty() && sort_of((is_gone ? after_ : before_).at(other)) == sort)
      names += (names.empty() ? "'" : ", '") + other + "'";
  }
  return names;
}

}  // namespace bench
