#include <fmt/ranges.h>
#include <pugixml.hpp>

#include <algorithm>
#include <set>
#include <sstream>

#include "reports/comparison_document.hpp"
#include "reports/explanations.hpp"
#include "reports/headline.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

void set(pugi::xml_node node, const char* name, const std::string& value) {
  node.append_attribute(name) = printable(value).c_str();
}

void set_counts(pugi::xml_node node) {
  for (const auto& [name, path] :
       {std::pair("tests", ".//testcase"), std::pair("failures", ".//failure"),
        std::pair("errors", ".//error"), std::pair("skipped", ".//skipped")}) {
    set(node, name, std::to_string(node.select_nodes(path).size()));
  }
}

class Tests {
 public:
  // `outcome` is "failure", "error", "skipped", or null for a pass.
  pugi::xml_node add(pugi::xml_node suite, const std::string& id, const std::string& name,
                     const char* outcome, const std::string& message) {
    // Jenkins splits a class name at its last dot, and GitLab keeps only the first test of a name.
    std::string group = id;
    std::ranges::replace(group, '.', '_');
    std::string unique = printable(name);
    for (int number = 2; !names_.insert(unique).second; ++number)
      unique = fmt::format("{} ({})", printable(name), number);
    pugi::xml_node test = suite.append_child("testcase");
    set(test, "classname", "bench." + group);
    set(test, "name", unique);
    if (outcome != nullptr) set(test.append_child(outcome), "message", message);
    return test;
  }

 private:
  std::set<std::string> names_;
};

std::string case_body(const Outcome& each) {
  Document body = case_answer(each);
  if (each.diff.total) body.emplace_back(metric_table(each));
  append(body, case_method(each));
  append(body, case_commands(each));
  return write_text(body, false);
}

std::string row_body(const char* level, const Change& change, const Outcome& each) {
  constexpr size_t kMostFunctions = 10;
  Document body = {
      change_table(level == std::string_view("op") ? "Operator" : "Layer", {&change}, each)};
  if (!change.functions.empty())
    append(body, {Paragraph{"Where the time went, by sampling:"},
                  grown_functions(change, kMostFunctions)});
  body.emplace_back(Paragraph{fmt::format(
      "Its limit is +{:.3g}%. The test '{}' tells the whole story.", 100 * change.limit, each.id)});
  return write_text(body, false);
}

}  // namespace

std::string write_junit(const Comparison& comparison) {
  // By Verdict.
  constexpr std::array<const char*, 5> kOutcomes = {"skipped", nullptr, "skipped", "error",
                                                    "failure"};
  pugi::xml_document document;
  pugi::xml_node root = document.append_child("testsuites");
  Tests tests;
  std::vector<const Outcome*> cases = worst_first(comparison);
  for (const Outcome& each : comparison.skipped) cases.push_back(&each);
  for (const Outcome* each : cases) {
    const pugi::xml_node suite = root.append_child("testsuite");
    set(suite, "name", each->id);
    const char* outcome = kOutcomes[static_cast<size_t>(each->verdict)];
    pugi::xml_node test = tests.add(suite, each->id, each->id, outcome,
                                    each->reason ? reason_text(each->reason) : headline(*each));
    set(test, "time", fmt::format("{:.3f}", each->evidence.seconds));
    (outcome != nullptr ? test.first_child() : test.append_child("system-out")).text() =
        case_body(*each).c_str();
    for (const auto& [level, changes] :
         {std::pair("layer", &each->diff.layers), std::pair("op", &each->diff.ops)}) {
      for (const Change* change : failing(*changes)) {
        // Under --fail-on, a slower row may not fail its case.
        test = tests.add(
            suite, each->id, fmt::format("{} {} {}", each->id, level, change->name), outcome,
            fmt::format("{} ({:.4g} -> {:.4g} ms). {}",
                        change->exceeds_limit ? "new" : change_text(change->ratio), change->base_ms,
                        change->head_ms, fmt::join(cause_texts(change->causes), "; ")));
        (outcome != nullptr ? test.first_child() : test.append_child("system-out")).text() =
            row_body(level, *change, *each).c_str();
      }
    }
    set_counts(suite);
  }
  set_counts(root);
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace bench
