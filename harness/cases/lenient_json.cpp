#include "harness/cases/lenient_json.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "baselines/formats/json.hpp"

namespace bench {
namespace {

size_t end_of_string(const std::string& text, size_t at) {
  for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1U : 0U;
  return at;
}

// With spaces, so that lines and columns stay where they were.
void blank_extras(std::string& text) {
  size_t last_mark = std::string::npos;
  for (size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = std::string_view(text).substr(at);
    if (rest.starts_with("//") || rest.starts_with("/*") || rest.starts_with('#')) {
      const bool is_block = rest.starts_with("/*");
      const size_t close = is_block ? rest.find("*/", 2) : rest.find('\n');
      if (is_block && close == std::string::npos) return;
      const size_t end = at + std::min(is_block ? close + 2 : close, rest.size());
      for (; at < end; ++at) text[at] = text[at] == '\n' ? '\n' : ' ';
      --at;
    } else if (std::isspace(static_cast<unsigned char>(rest[0])) == 0) {
      if ((rest[0] == ']' || rest[0] == '}') && last_mark != std::string::npos &&
          text[last_mark] == ',')
        text[last_mark] = ' ';
      last_mark = at;
      if (rest[0] == '"') at = end_of_string(text, at);
    }
  }
}

// In a text without comments.
size_t end_of_list(const std::string& text, const std::string& key) {
  int depth = 0;
  bool is_inside = false;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '"') {
      const size_t start = std::exchange(at, end_of_string(text, at)) + 1;
      if (depth == 1) is_inside = text.substr(start, at - start) == key;
    } else if (text[at] == '[' || text[at] == '{') {
      ++depth;
    } else if ((text[at] == ']' || text[at] == '}') && --depth == 1 && is_inside) {
      return at;
    }
  }
  fail("the suite has no list \"{}\" to add to.", key);
}

}  // namespace

std::string with_items_added(const std::string& text, const std::string& key,
                             const std::vector<std::string>& items) {
  constexpr const char* kSpaces = " \t\r\n";
  std::string bare = text;
  blank_extras(bare);
  const size_t close = end_of_list(bare, key);
  // Without the bracket, a trailing comma stays.
  bare = text.substr(0, close);
  blank_extras(bare);
  const size_t last = bare.find_last_not_of(kSpaces);
  const bool has_comma = bare[last] == ',';
  const size_t end = text.find_last_not_of(kSpaces, close - 1) + 1;
  const std::string start = text.find("\r\n") == std::string::npos ? "\n    " : "\r\n    ";
  return fmt::format("{}{}{}{}{}{}{}", text.substr(0, last + 1), has_comma ? "" : ",",
                     text.substr(last + 1, end - last - 1), start, fmt::join(items, "," + start),
                     has_comma ? "," : "", text.substr(end));
}

Json parse_lenient_json(std::string text, const std::string& origin) {
  constexpr int kDeepest = 16;
  blank_extras(text);
  std::vector<std::set<std::string>> keys;
  const auto check = [&](int depth, Json::parse_event_t event, Json& value) {
    if (depth > kDeepest) fail("'{}' nests too deeply to be a suite.", origin);
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event == Json::parse_event_t::key && !keys.back().insert(value.get<std::string>()).second) {
      fail("'{}' has the key {} twice in one object. Keep one.", origin, json_line(value));
    }
    return true;
  };
  try {
    return Json::parse(text, check);
  } catch (const Json::exception& error) {
    fail("'{}' is not JSON: {}.", origin, as_clause(error));
  }
}

}  // namespace bench
