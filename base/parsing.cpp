#include "base/parsing.hpp"

#include <algorithm>
#include <charconv>

#include "base/error.hpp"

namespace bench {
namespace {

template <typename Number>
Number parse_in_range(std::string_view option, std::string_view text, Number least, Number most,
                      std::string_view kind) {
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  const bool in_range = value >= least && value <= most;
  if (error != std::errc() || end != text.end() || !in_range) {
    fail("--{} must be {} from {} to {}, not '{}'.", option, kind, least, most, text);
  }
  return value;
}

}  // namespace

int64_t parse_integer(std::string_view option, std::string_view text, int64_t least, int64_t most) {
  return parse_in_range(option, text, least, most, "a whole number");
}

double parse_number(std::string_view option, std::string_view text, double least, double most) {
  return parse_in_range(option, text, least, most, "a number");
}

double parse_percent(std::string_view option, std::string_view text) {
  if (text.ends_with('%')) text = text.substr(0, text.find_last_not_of("% ") + 1);
  return parse_number(option, text, 0.001, 100'000) / 100;
}

double parse_seconds(std::string_view option, std::string_view text) {
  for (const auto& [unit, seconds] : {std::pair<std::string_view, double>("ms", 1e-3),
                                      {"min", 60},
                                      {"s", 1},
                                      {"m", 60},
                                      {"h", 3600}}) {
    if (text.ends_with(unit))
      return seconds *
             parse_number(option, text.substr(0, text.size() - unit.size()), 0.001, 1'000'000);
  }
  return parse_number(option, text, 0.001, 1'000'000);
}

bool is_hash(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    std::string_view part = text.substr(start, end - start);
    while (part.starts_with(' ')) part.remove_prefix(1);
    while (part.ends_with(' ')) part.remove_suffix(1);
    parts.emplace_back(part);
    start = end + 1;
  }
  return parts;
}

}  // namespace bench
