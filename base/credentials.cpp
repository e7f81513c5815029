#include "base/credentials.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/variables.hpp"

namespace bench {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

// "$TOKEN" or "${token}", which holds no value yet.
bool is_reference(std::string_view text) {
  return text.size() > 1 && text[0] == '$' &&
         (text[1] == '{' || text[1] == '(' ||
          std::isupper(static_cast<unsigned char>(text[1])) != 0);
}

// `address` is what follows "://", and begins at `start` in its text.
void add_credentials(std::string_view address, size_t start, std::vector<NamedPart>& parts) {
  constexpr size_t kShortestToken = 8;
  constexpr size_t kLongestUserName = 15;
  const std::string_view authority = address.substr(0, address.find('/'));
  const size_t host = authority.rfind('@') + 1;
  const std::string prefix(authority.substr(host, authority.find_first_of(":?", host) - host));
  const auto add = [&](size_t from, size_t to, std::string_view kind, size_t shortest) {
    if (to - from >= shortest && !is_reference(address.substr(from)))
      parts.push_back(
          {start + from, to - from, variable_name_for(prefix + "_" + std::string(kind))});
  };
  if (host > 0) {
    const size_t colon = std::min(authority.find(':'), host - 1);
    const bool has_password = colon + 2 < host;
    // A token may stand in the place of the user's name.
    add(0, colon, "user", has_password ? kLongestUserName + 1 : kShortestToken);
    if (has_password) add(colon + 1, host - 1, "password", 1);
  }
  for (size_t key = address.find('?', host); key < address.size();) {
    const size_t end = std::min(address.find('&', ++key), address.size());
    if (const size_t equals = address.find('=', key); equals < end)
      add(equals + 1, end, address.substr(key, equals - key), kShortestToken);
    key = end;
  }
}

bool labels_a_credential(std::string_view word) {
  const std::string name = variable_name_for(word.substr(0, word.find(':')));
  const auto ends_so = [&](const char* ending) { return name.ends_with(ending); };
  return word == "Bearer" ||
         ((word.starts_with("--") || word.ends_with(':')) &&
          std::ranges::any_of(std::array{"PASSWORD", "TOKEN", "SECRET", "API_KEY"}, ends_so));
}

bool is_upper_case_name(std::string_view text) {
  return is_variable_name(text) && variable_name_for(text) == text;
}

void add_typed_values(std::string_view text, std::vector<TypedValue>& values) {
  std::string before;
  for (const auto& [word, begins_with_quote, is_expanded] : shell_words_in(text)) {
    const size_t equals = word.find('=');
    const std::string name = word.substr(0, equals);
    const bool is_one_value = !begins_with_quote || before.ends_with("-env");
    if (!is_expanded && labels_a_credential(before) && !word.starts_with('-')) {
      values.push_back({variable_name_for(before.substr(0, before.find(':'))), word, true});
    } else if (!is_one_value && word.find(' ') != kNowhere && word.size() < text.size()) {
      // The script of `sh -c`, or a header.
      add_typed_values(word, values);
    } else if (!is_expanded && equals != kNowhere &&
               (is_upper_case_name(name) || labels_a_credential(name))) {
      values.push_back(
          {variable_name_for(name), word.substr(equals + 1), labels_a_credential(name)});
    }
    before = word;
  }
}

}  // namespace

std::vector<NamedPart> credentials_in(std::string_view text) {
  std::vector<NamedPart> parts;
  for (size_t at = 0; (at = text.find("://", at)) != kNowhere;) {
    at += 3;
    const size_t end = std::min(text.find_first_of(" \t\r\n'\"`<>", at), text.find("://", at));
    add_credentials(text.substr(at, end - at), at, parts);
  }
  return parts;
}

std::vector<ShellWord> shell_words_in(std::string_view text) {
  std::vector<ShellWord> words;
  bool is_in_word = false;
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '\n' || (quote == 0 && std::string_view(" \t\r;&|()").find(letter) != kNowhere)) {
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

std::vector<TypedValue> values_typed_in(std::string_view text) {
  std::vector<TypedValue> values;
  add_typed_values(text, values);
  for (const NamedPart& part : credentials_in(text))
    values.push_back({part.name, std::string(text.substr(part.at, part.size)), true});
  return values;
}

}  // namespace bench
