#include "harness/cli/help.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <set>
#include <utility>

#include "harness/cli/man_page_frame.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

constexpr const char* kMostUsed = "Most used";
constexpr const char* kMoreOptions = "More options";

std::string flag_of(const Option& option) {
  return "--" + option.name + (option.placeholder.empty() ? "" : " " + option.placeholder);
}

// The options that the help lists, each once, under their headings.
std::vector<OptionGroup> sections_of(const Command& command) {
  std::vector<OptionGroup> groups = command.groups;
  groups.insert(groups.begin(),
                {command.most_used.empty() ? "Options" : kMoreOptions, command.options});
  std::vector<OptionGroup> sections = {{kMostUsed, {}}};
  std::set<std::string> seen(command.unlisted.begin(), command.unlisted.end());
  for (const OptionGroup& group : groups) {
    for (const Option& option : group.options) {
      if (group.title.empty() || !seen.insert(option.name).second) continue;
      const std::string& own = option.section.empty() ? group.title : option.section;
      const std::string title =
          std::ranges::count(command.most_used, option.name) > 0 ? sections[0].title : own;
      auto section = std::ranges::find(sections, title, &OptionGroup::title);
      if (section == sections.end()) section = sections.insert(section, {title, {}});
      section->options.push_back(option);
    }
  }
  std::ranges::sort(sections[0].options, {}, [&](const Option& option) {
    return std::ranges::find(command.most_used, option.name);
  });
  if (command.most_used.empty()) sections.erase(sections.begin());
  return sections;
}

std::string option_text(const Option& option) {
  constexpr size_t kIndent = 32;
  std::string text;
  std::string line = "  " + flag_of(option);
  if (line.size() + 2 > kIndent) text = std::exchange(line, {}) + '\n';
  for (const std::string& words : wrap(option.help, kPageWidth - kIndent))
    text += fmt::format("{:<{}}{}\n", std::exchange(line, {}), kIndent, words);
  return text;
}

// A line of text that roff takes for no request and no escape.
std::string roff_line(std::string_view text) {
  std::string line = "\\&";
  for (const char letter : text)
    line += letter == '-' || letter == '\\' ? std::string{'\\', letter} : std::string{letter};
  return line + '\n';
}

}  // namespace

std::string overview_help(const std::vector<Command>& commands) {
  const std::vector<std::pair<const char*, std::vector<std::string_view>>> groups = {
      {"Every day", {"run", "ab", "gate", "baseline update", "init"}},
      {"In CI", {"nightly", "pull-request", "bisect", "history"}},
      {"Saved results and traces", {"show", "compare", "report", "parse"}},
      {"Upkeep of baselines", {"baseline "}},
      {"More", {""}}};
  std::string text = "bench: did my network get slower, where, and why?\n";
  std::set<std::string> listed;
  for (const auto& [title, names] : groups) {
    std::string lines;
    for (const std::string_view name : names) {
      for (const Command& command : commands) {
        if (!command.name.starts_with(name) || !listed.insert(command.name).second) continue;
        lines += fmt::format("  {:<19}{}\n", command.name,
                             command.summary.substr(0, (command.summary + ' ').find(". ")));
      }
    }
    if (!lines.empty()) text += fmt::format("\n{}:\n{}", title, lines);
  }
  return text + fmt::format(
                    "\nExit: 0 done, 1 regression, 2 error, 3 no verdict. `bench COMMAND --help` "
                    "tells more.\n"
                    "Example: bench {} {}\n",
                    commands[0].name, commands[0].example);
}

std::string command_help(const Command& command, bool in_full) {
  std::string text = fmt::format("Usage: bench {} {}\n", command.name, command.usage);
  for (const std::string& line : wrap(command.summary, kPageWidth)) text += line + '\n';
  bool has_more = false;
  for (const OptionGroup& section : sections_of(command)) {
    if (!in_full && !command.most_used.empty() && section.title != kMostUsed &&
        section.title != kMoreOptions) {
      has_more = true;
      continue;
    }
    text += fmt::format("\n{}:\n", section.title);
    for (const Option& option : section.options) text += option_text(option);
  }
  text += fmt::format("\nExample: bench {} {}\n", command.name, command.example);
  return has_more ? text + fmt::format("`bench help {}` lists all its flags.\n", command.name)
                  : text;
}

std::string man_page(const std::vector<Command>& commands) {
  std::string text;
  for (const Command& command : commands) {
    text += fmt::format(".SS bench {}\n{}.PP\n{}", command.name,
                        roff_line(fmt::format("bench {} {}", command.name, command.usage)),
                        roff_line(command.summary));
    for (const OptionGroup& section : sections_of(command)) {
      text += ".PP\n" + roff_line(section.title + ":");
      for (const Option& option : section.options)
        text += ".TP\n.B\n" + roff_line(flag_of(option)) + roff_line(option.help);
    }
  }
  std::string variables;
  for (const Runtime& runtime : runtimes()) {
    if (!runtime.variable.empty())
      variables += fmt::format(
          ".TP\n.B {}\n{}", runtime.variable,
          roff_line(fmt::format("The {} to use, unless --runtime is given.", runtime.title)));
  }
  std::string page = man_page_frame().at("bench.1.in");
  boost::replace_first(page, "@runtimes@\n", variables);
  boost::replace_first(page, "@commands@\n", text);
  return page;
}

}  // namespace bench
