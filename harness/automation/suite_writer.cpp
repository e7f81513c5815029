#include "harness/automation/suite_writer.hpp"

#include <fmt/ranges.h>

#include "base/parsing.hpp"
#include "baselines/formats/json.hpp"
#include "harness/cases/judge_options.hpp"
#include "harness/cases/lenient_json.hpp"

namespace bench {
namespace {

constexpr const char* kSuiteLayout =
    R"(// The cases that bench gates. `bench nightly` judges them against stored baselines, and
// `bench pull-request` against the merge base. Paths are relative to this file.
{{
  "version": 1,

  // A shell command that prepares a fresh checkout, as by exporting models or making an environment.
  {build}

  // These hold for every case, unless the case gives its own.
  "defaults": {{
    // How many percent slower the whole model, one kind of operator, or one layer may get.
    "threshold": 3,
    "op-threshold": 5,
    "layer-threshold": 10,
    // The same for loading and the first run, and for the growth of the process's peak memory.{lack}
    {off}"setup-threshold": 50,
    {off}"memory-threshold": 10,
  }},

  // A baseline is stored under the case's name, so a file may move while the name stays.
  // The other keys are flags of `bench run`. A list, such as "threads": [1, 2], makes several cases.
  "cases": [
{cases}  ],

  // Slowdowns and other changes that you accept. A failing report prints the entry to paste here.
  "waivers": [],
}}
)";

// Paths outside the current folder stay as they are, since they will not move with the checkout.
void rebase_paths(Strings& options, const Path& folder) {
  const Path here = std::filesystem::current_path();
  if (options.contains("cmd") && !folder.empty()) options.emplace("dir", ".");
  change_paths(options, [&](const CaseOption& /*option*/, const std::string& path) -> std::string {
    const Path whole = (here / path).lexically_normal();
    const bool is_outside =
        Path(path).is_absolute() && *whole.lexically_relative(here).begin() == "..";
    return is_outside || !exists(whole) ? Path(path) : whole.lexically_relative(here / folder);
  });
}

std::string value_text(const CaseOption& option, const std::string& text) {
  std::vector<std::string> items = option.items_in(text);
  for (std::string& item : items)
    item = json_line(
        std::visit([](const auto& value) { return Json(value); }, option.parse(option.name, item)));
  return items.size() == 1 ? items[0] : fmt::format("[{}]", fmt::join(items, ", "));
}

std::string entry_text(TriedEntry entry, const Path& folder) {
  rebase_paths(entry.case_options, folder);
  std::vector<std::string> members;
  for (const CaseOption& option : case_options()) {
    const auto given = entry.case_options.find(std::string(option.name));
    if (given == entry.case_options.end()) continue;
    members.insert(option.name == "name" ? members.begin() : members.end(),
                   fmt::format(R"("{}": {})", option.name, value_text(option, given->second)));
  }
  int64_t budget = 0;
  for (const Trial& trial : entry.trials) budget = std::max(budget, trial.budget());
  if (static_cast<double>(budget) > JudgeOptions().budget)
    members.push_back(fmt::format(R"("budget": {})", budget));
  return fmt::format("{{{}}}", fmt::join(members, ", "));
}

}  // namespace

std::string suite_text(const std::vector<TriedEntry>& entries, const std::string& build,
                       const Path& file) {
  std::string cases;
  bool has_metrics = true;
  for (const TriedEntry& entry : entries) {
    cases += fmt::format("    {},\n", entry_text(entry, file.parent_path()));
    has_metrics = has_metrics && std::ranges::all_of(entry.trials, &Trial::measures_metrics);
  }
  return fmt::format(
      kSuiteLayout, fmt::arg("cases", cases),
      fmt::arg("build", build.empty() ? R"(// "build": "make models",)"
                                      : fmt::format(R"("build": {},)", json_line(build))),
      fmt::arg("lack", has_metrics ? ""
                                   : "\n    // They are off, since a suite of benchmarks, or a "
                                     "command that only writes a "
                                     "trace, reports no set-up."),
      fmt::arg("off", has_metrics ? "" : "// "));
}

std::string suite_text_with(const std::string& text, const std::vector<TriedEntry>& entries,
                            const Path& file) {
  std::vector<std::string> items;
  items.reserve(entries.size());
  for (const TriedEntry& entry : entries) items.push_back(entry_text(entry, file.parent_path()));
  return with_items_added(text, "cases", items);
}

}  // namespace bench
