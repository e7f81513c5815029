#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bench {

// A part of a text, and the variable that stands for it.
struct NamedPart {
  size_t at = 0;
  size_t size = 0;
  std::string name{};
};

// The passwords, tokens and long query values of the addresses in a text, in order. Each is named
// after its host, as EXAMPLE_ORG_PASSWORD is, so that a later run gives it the same name.
std::vector<NamedPart> credentials_in(std::string_view text);

struct ShellWord {
  // Without its quotes.
  std::string text{};
  bool begins_with_quote = false;
  // Whether the shell would put a variable or a command's output into it.
  bool is_expanded = false;
};

// The words of shell text. It need not be valid: a quote that stays open ends with its line.
std::vector<ShellWord> shell_words_in(std::string_view text);

struct TypedValue {
  std::string name{};
  std::string value{};
  // Whether the text itself calls it a password, a token or the like.
  bool is_credential = false;
};

// What shell text spells out: NAME=value, the credentials of addresses, and the value of an option
// such as --password or of a header such as Authorization.
std::vector<TypedValue> values_typed_in(std::string_view text);

}  // namespace bench
