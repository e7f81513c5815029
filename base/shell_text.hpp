#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bench {

struct ShellWord {
  // Without its quotes.
  std::string text{};
  bool begins_with_quote = false;
  // Whether the shell would put a variable or a command's output into it.
  bool is_expanded = false;
};

// The words of shell text. It need not be valid: a quote that stays open ends with its line.
std::vector<ShellWord> shell_words_in(std::string_view text);

// Only their texts.
std::vector<std::string> command_words(const std::string& command);

// The quote that is open after shell text; 0 for none.
char quote_after(std::string_view text);

}  // namespace bench
