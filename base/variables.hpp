#pragma once

#include <map>
#include <string>
#include <string_view>

namespace bench {

using Strings = std::map<std::string, std::string>;

Strings process_variables();

// Whether it is empty, a flag such as "true" or "bf16", or a number or version of five digits at
// most, not counting zeros at its ends.
bool is_plain_value(std::string_view value);

// Whether it is a word of under eight letters, which any text may hold by chance.
bool is_short_word(std::string_view value);

// Whether the value may be stored and shown: it is plain, or a library's known setting.
bool may_keep_value(std::string_view name, std::string_view value);

// Whether a shell, a build tool or a CI system sets this variable to a name, a place or a commit.
bool is_standard_variable(std::string_view name);

// Whether it is the path of something that exists, or a search path that has such an entry.
bool names_a_file(std::string_view value);

// Whether a shell could have a variable of this name.
bool is_variable_name(std::string_view text);
bool is_name_character(char letter);

// A variable's name for something that has none: "api-key" gives API_KEY.
std::string variable_name_for(std::string_view words);

}  // namespace bench
