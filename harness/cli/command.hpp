#pragma once

#include <array>
#include <string>
#include <vector>

#include "baselines/model/comparison.hpp"
#include "harness/cli/arguments.hpp"
#include "harness/cli/console.hpp"
#include "harness/engine/registry.hpp"

namespace bench {

// For a --format flag with these two values: whether it asks for JSON.
inline constexpr std::array<Named<bool>, 2> kTableOrJson = {{{"table", false}, {"json", true}}};

struct Invocation {
  const Arguments& args;
  const Registry& registry;
  Console& console;
};

// Options that several commands share.
struct OptionGroup {
  // Empty for options that the help leaves to another command's.
  std::string title;
  std::vector<Option> options;
};

struct Command {
  // One word, or two for a member of a family: "baseline update".
  std::string name;
  std::string usage;
  std::string summary;
  std::string example;
  // Returns the gravest verdict of its work, from which the exit code follows.
  Verdict (*run)(const Invocation& call);
  std::vector<Option> options{};
  std::vector<OptionGroup> groups{};
  // The flags that most users need, which the help shows first.
  std::vector<std::string> most_used{};
  // Those that it accepts and the help leaves out, since they mean nothing here or only bench gives
  // them.
  std::vector<std::string> unlisted{};
  size_t fewest_operands = 0;
  size_t most_operands = 0;
};

Command init_command();
std::vector<Command> automation_commands();
Command run_command();
Command show_command();
Command parse_command();
Command gate_command();
Command ab_command();
Command compare_command();
Command baseline_update_command();
std::vector<Command> baseline_upkeep_commands();
Command baseline_restore_command();
Command report_command();
Command history_command();
Command selftest_command();
Command verify_command();
Command ops_command();
Command list_command();

}  // namespace bench
