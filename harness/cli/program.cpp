#include "harness/cli/program.hpp"

#include <algorithm>
#include <csignal>
#include <iostream>

#include "base/error.hpp"
#include "base/mask.hpp"
#include "harness/cli/cases.hpp"
#include "harness/cli/help.hpp"
#include "harness/runtimes/serve.hpp"
#include "harness/system/git.hpp"
#include "harness/system/program.hpp"
#include "harness/traces/dialect.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

std::vector<Command> all_commands() {
  std::vector<Command> commands = {
      run_command(), show_command(),    parse_command(),          gate_command(),
      ab_command(),  compare_command(), baseline_update_command()};
  std::ranges::move(baseline_upkeep_commands(), std::back_inserter(commands));
  commands.insert(commands.end(), {baseline_restore_command(), init_command()});
  std::ranges::move(automation_commands(), std::back_inserter(commands));
  commands.insert(commands.end(), {report_command(), history_command(), selftest_command(),
                                   verify_command(), ops_command(), list_command()});
  return commands;
}

int exit_code_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::skipped:
    case Verdict::pass: return 0;
    case Verdict::regression: return 1;
    case Verdict::inconclusive: return 3;
    case Verdict::error: break;
  }
  return 2;
}

bool asks_for_help(const std::string& word) { return word == "--help" || word == "-h"; }

// For a word that the command does not take, and that is a revision or the name of a case.
void refuse_guess(const std::string& command, const std::string& word) {
  if (exists(Path(word))) return;
  if (Git().commit_of(word))
    fail("`bench {}` takes no revision{}: bench {} {}", command,
         command == "pull-request" ? " without a flag. Run"
                                   : ". To see whether your work tree is slower, run",
         command == "pull-request" ? "pull-request --target" : "ab", shell_quoted(word));
  if (exists(Path(kDefaultSuite)) &&
      std::ranges::count(case_ids(read_suite(kDefaultSuite), {}), word, name_in) > 0)
    fail("a case of the suite is picked by its name, as in: bench {} {}", command,
         shell_flag("name", word));
}

Verdict run(const Command& command, std::vector<std::string> words, const Registry& registry,
            Console& console) {
  the_mask()->allow("bench " + command.name);
  std::vector<Option> options = command.options;
  for (const OptionGroup& group : command.groups) {
    for (const Option& option : group.options) {
      if (std::ranges::count(options, option.name, &Option::name) == 0) options.push_back(option);
    }
  }
  if (means_default_suite(command.name, Arguments(words, options)))
    words.insert(words.begin(), std::string("--suite=") + kDefaultSuite);
  const Arguments args(std::move(words), options);
  const std::vector<std::string>& operands = args.operands();
  if (operands.size() == 1 && (command.most_operands == 0 || command.fewest_operands > 1))
    refuse_guess(command.name, operands[0]);
  if (operands.size() > command.most_operands) {
    fail("unexpected word '{}'. Usage: bench {} {}", operands[command.most_operands], command.name,
         command.usage);
  }
  if (operands.size() < command.fewest_operands) {
    fail("a file is missing. Usage: bench {} {}", command.name, command.usage);
  }
  return command.run({args, registry, console});
}

Verdict dispatch(std::vector<std::string> words, const Registry& registry, Console& console) {
  if (!words.empty() && words[0] == "--version") {
    console.print(fmt::format("bench {}\n", program_version()));
    return Verdict::pass;
  }
  const bool wants_all_flags = !words.empty() && words[0] == "help";
  if (wants_all_flags) {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  std::vector<Command> commands = all_commands();
  std::string name;
  // Each word narrows the commands, until one is left or the words run out.
  for (size_t depth = 0; depth < words.size() && !asks_for_help(words[depth]); ++depth) {
    const std::string prefix = depth == 0 ? "" : name + " ";
    std::vector<std::string> choices;
    choices.reserve(commands.size());
    for (const Command& command : commands) {
      choices.push_back(command.name.substr(prefix.size(),
                                            command.name.find(' ', prefix.size()) - prefix.size()));
    }
    choices.erase(std::unique(choices.begin(), choices.end()), choices.end());
    if (std::ranges::count(choices, words[depth]) == 0) {
      if (depth == 0 && (is_one_of(words[0], {"diff", "check"}) || Git().commit_of(words[0])))
        fail(
            "unknown command '{}'. To see whether your work tree is slower than a revision, run: "
            "bench ab main",
            words[0]);
      fail_unknown(prefix + "command", words[depth], choices);
    }
    name = prefix + words[depth];
    std::erase_if(commands, [&](const Command& command) {
      return !(command.name + " ").starts_with(name + " ");
    });
    if (commands[0].name == name && std::ranges::any_of(words, asks_for_help)) {
      console.print(command_help(commands[0], wants_all_flags));
      return Verdict::pass;
    }
    if (commands[0].name == name) {
      return run(commands[0], {words.begin() + static_cast<ptrdiff_t>(depth) + 1, words.end()},
                 registry, console);
    }
  }
  console.print(overview_help(commands));
  return std::ranges::any_of(words, asks_for_help) ? Verdict::pass : Verdict::error;
}

}  // namespace

int run_program(const std::vector<std::string>& words, const Registry& registry, Console& console) {
  try {
    if (words == std::vector<std::string>{"worker"}) return serve_as_worker(registry);
    if (words == std::vector<std::string>{"man-page"}) {
      console.print(man_page(all_commands()));
      return 0;
    }
    const Verdict verdict = dispatch(words, registry, console);
    return exit_code_of(std::max(verdict, console.has_failed() ? Verdict::error : Verdict::pass));
  } catch (const std::bad_alloc&) {
    console.error("out of memory. Use a smaller case or file.");
  } catch (const std::exception& error) {
    console.error(error.what());
  }
  return exit_code_of(Verdict::error);
}

int run_program(int argc, char** argv, const Registry& registry) {
  // So that a limit on file size is an error to report, like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  Console console(std::cout, std::cerr, Console::terminal_style());
  return run_program({argv + 1, argv + argc}, registry, console);
}

}  // namespace bench
