#include "harness/cases/lenient_json.hpp"

#include <algorithm>
#include <set>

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

}  // namespace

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
