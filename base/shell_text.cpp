#include "base/shell_text.hpp"

namespace bench {

std::vector<ShellWord> shell_words_in(std::string_view text) {
  std::vector<ShellWord> words;
  bool is_in_word = false;
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '\n' ||
        (quote == 0 && std::string_view(" \t\r;&|()").find(letter) != std::string_view::npos)) {
      is_in_word = false;
      quote = 0;
      continue;
    }
    const bool opens = quote == 0 && (letter == '\'' || letter == '"');
    if (!is_in_word) words.push_back({.begins_with_quote = opens});
    is_in_word = true;
    ShellWord& word = words.back();
    if (opens || (quote != 0 && letter == quote)) {
      quote = opens ? letter : '\0';
    } else if (letter == '\\' && quote == 0 && at + 1 < text.size()) {
      word.text += text[++at];
    } else {
      word.is_expanded = word.is_expanded || (quote != '\'' && (letter == '$' || letter == '`'));
      word.text += letter;
    }
  }
  return words;
}

std::vector<std::string> command_words(const std::string& command) {
  std::vector<std::string> words;
  for (ShellWord& word : shell_words_in(command)) words.push_back(std::move(word.text));
  return words;
}

char quote_after(std::string_view text) {
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\' && quote != '\'') {
      ++at;
    } else if (quote != 0 ? text[at] == quote : text[at] == '\'' || text[at] == '"') {
      quote = quote != 0 ? '\0' : text[at];
    }
  }
  return quote;
}

}  // namespace bench
