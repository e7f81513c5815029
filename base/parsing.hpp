#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

// Both throw a message that names `--option` and the range, which includes its ends.
int64_t parse_integer(std::string_view option, std::string_view text, int64_t least, int64_t most);
double parse_number(std::string_view option, std::string_view text, double least, double most);

// A fraction from "5" or "5%".
double parse_percent(std::string_view option, std::string_view text);

// From "90", "90s", "500ms", "2m", "2min" or "1h".
double parse_seconds(std::string_view option, std::string_view text);

// Whether it is written as a commit or a digest is. Such a text is safe in a path or a command.
bool is_hash(std::string_view text);

// Keeps empty parts, and drops the spaces around each.
std::vector<std::string> split(std::string_view text, char separator);

}  // namespace bench
