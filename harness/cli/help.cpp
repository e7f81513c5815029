#include "harness/cli/help.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "harness/cli/man_page_frame.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

std::string flag_of(const Option& option) {
  return "--" + option.name + (option.placeholder.empty() ? "" : " " + option.placeholder);
}

// The options that the help lists, each once, under their headings.
std::vector<OptionGroup> sections_of(const Command& command) {
  std::vector<OptionGroup> groups = command.groups;
  groups.insert(groups.begin(),
                {command.most_used.empty() ? "Options" : "More options", command.options});
  std::vector<OptionGroup> sections = {{"Most used", {}}};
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
  std::string text = "bench: did my network get slower, where, and why?\n\n";
  for (const Command& command : commands) {
    text += fmt::format("  {:<19}{}\n", command.name,
                        command.summary.substr(0, command.summary.find(". ")));
    if (text.ends_with(".\n")) text.erase(text.size() - 2, 1);
  }
  return text + fmt::format(
                    "\nExit: 0 done, 1 regression, 2 error, 3 no verdict. `bench COMMAND --help` "
                    "tells more.\n"
                    "Example: bench {} {}\n",
                    commands[0].name, commands[0].example);
}

std::string command_help(const Command& command) {
  std::string text = fmt::format("Usage: bench {} {}\n", command.name, command.usage);
  for (const std::string& line : wrap(command.summary, kPageWidth)) text += line + '\n';
  for (const OptionGroup& section : sections_of(command)) {
    text += fmt::format("\n{}:\n", section.title);
    for (const Option& option : section.options) text += option_text(option);
  }
  return text + fmt::format("\nExample: bench {} {}\n", command.name, command.example);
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
  constexpr std::string_view kMark = "@commands@\n";
  std::string page = man_page_frame().at("bench.1.in");
  return page.replace(page.find(kMark), kMark.size(), text);
}

}  // namespace bench
