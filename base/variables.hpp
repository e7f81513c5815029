#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

using Strings = std::map<std::string, std::string>;

// ONNX Runtime reports to its makers unless this is 1 when it starts. Workers get it from bench, so
// it is no setting of the user's.
inline constexpr const char* kTelemetrySwitch = "ORT_DISABLE_TELEMETRY";

Strings process_variables();

// Whether it is empty, a flag such as "true" or "bf16", or a number or version of five digits at
// most, not counting zeros at its ends.
bool is_plain_value(std::string_view value);

// Whether it looks like "train" or "python3": ten characters at most, of which the last two may be
// digits. Any text may hold such a word by chance.
bool is_ordinary_word(std::string_view value);

// Whether a variable or an option is named as a password, a token or a key is. That only ever hides
// more: the words and numbers that other names may show.
bool is_credential_name(std::string_view name);

// Whether the value may be stored and shown: it is plain, or a library's known setting.
bool may_keep_value(std::string_view name, std::string_view value);

// Whether a shell, a build tool or a CI system sets this variable to a name, a place or a commit.
bool is_standard_variable(std::string_view name);

// Whether it is the path of something that exists, or a search path that has such an entry.
bool names_a_file(std::string_view value);

std::string in_upper_case(std::string_view text);

// Whether a shell could have a variable of this name.
bool is_variable_name(std::string_view text);
bool is_name_character(char letter);

// The longest stretches of such characters in a text.
std::vector<std::string_view> name_runs(std::string_view text);

// A variable's name for something that has none: "api-key" gives API_KEY.
std::string variable_name_for(std::string_view words);

}  // namespace bench
