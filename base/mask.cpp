#include "base/mask.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/parsing.hpp"
#include "base/placeholders.hpp"

namespace bench {
namespace {

// A shorter value would be found in any text, and could be guessed anyway.
constexpr size_t kShortestValue = 4;

std::string_view without_outer_space(std::string_view text) {
  constexpr const char* kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

// What a program may print by itself: a line of a key, or the token in a header or a webhook.
std::vector<std::string> printable_parts(std::string_view value) {
  constexpr size_t kShortestLine = 8;
  constexpr size_t kShortestToken = 16;
  std::vector<std::string> parts;
  for (const std::string& line : split(value, '\n')) {
    if (line.size() >= kShortestLine) parts.emplace_back(without_outer_space(line));
    const size_t scheme = line.find("://");
    const size_t path = scheme == std::string::npos ? scheme : line.find('/', scheme + 3);
    if (path != std::string::npos && line.size() - path >= kShortestToken)
      parts.push_back(line.substr(path));
  }
  for (size_t at = 0; at < value.size(); ++at) {
    const size_t start = at;
    while (at < value.size() && is_name_character(value[at])) ++at;
    const std::string_view run = value.substr(start, at - start);
    if (run.size() >= kShortestToken && run.find_first_of("0123456789") != std::string_view::npos)
      parts.emplace_back(run);
  }
  return parts;
}

// How many bytes at the start of the text spell this one: as it is, as %XX, or escaped.
size_t spelling_size(std::string_view text, char letter) {
  unsigned char code = 0;
  if (text.size() >= 3 && text[0] == '%' &&
      std::from_chars(&text[1], &text[2] + 1, code, 16).ptr == &text[2] + 1 &&
      code == static_cast<unsigned char>(letter))
    return 3;
  if (letter == '\n' && text.starts_with("\\n")) return 2;
  for (const std::string_view quoted : {R"('\'')", R"('"'"')"}) {
    if (letter == '\'' && text.starts_with(quoted)) return quoted.size();
  }
  return text.starts_with(letter) || (letter == ' ' && text.starts_with('+')) ? 1 : 0;
}

// How many bytes at the start of the text spell the value; 0 if none do. Shells, Python and JSON
// put backslashes and quotes into a value, and addresses encode it.
size_t match_size(std::string_view text, std::string_view value) {
  if (text.starts_with(value) && !value.ends_with('\'')) return value.size();
  size_t at = 0;
  for (const char letter : value) {
    size_t size = 0;
    while ((size = spelling_size(text.substr(at), letter)) == 0) {
      if (at == 0 || text.substr(at, 1).find_first_of("\\'\"") != 0) return 0;
      ++at;
    }
    at += size;
  }
  return at;
}

// A short value counts only by itself, and a short word not as a part of a path or a flag either.
bool stands_alone(std::string_view text, size_t start, size_t end, std::string_view value) {
  constexpr size_t kShortestInWord = 6;
  const bool is_word = is_short_word(value);
  const auto joins = [&](size_t next, size_t beyond) {
    if (next >= text.size()) return false;
    const bool is_dot =
        text[next] == '.' && beyond < text.size() && is_name_character(text[beyond]);
    return is_name_character(text[next]) ||
           (is_word && (is_dot || text[next] == '/' || text[next] == '-'));
  };
  return (!is_word && value.size() >= kShortestInWord) ||
         (!joins(start - 1, start - 2) && !joins(end, end + 1));
}

// The quote that is open after shell text, given the one that was open before; 0 for none.
char quote_after(std::string_view text, char quote) {
  for (size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\' && quote != '\'') {
      ++at;
    } else if (quote != 0 ? text[at] == quote : text[at] == '\'' || text[at] == '"') {
      quote = quote != 0 ? '\0' : text[at];
    }
  }
  return quote;
}

// `replace` is given the text since the last part, the part's own text, and its name.
template <typename Replace>
std::string replace_parts(std::string_view text, const std::vector<NamedPart>& parts,
                          Replace replace) {
  std::string result;
  size_t done = 0;
  for (const auto& [at, size, name] : parts) {
    const std::string_view before = text.substr(done, at - done);
    result += before;
    result += replace(before, text.substr(at, size), name);
    done = at + size;
  }
  return result += text.substr(done);
}

}  // namespace

void Mask::add(const std::string& name, const std::string& value, Owner owner) {
  if (may_keep_value(name, value) || is_standard_variable(name) || is_placeholder(value)) return;
  const std::string_view text = without_outer_space(value);
  if (names_a_file(text)) return;
  add_value(name, text, owner);
  for (const NamedPart& part : credentials_in(text))
    add_value(part.name, text.substr(part.at, part.size), owner);
  for (const std::string& part : printable_parts(text))
    add_value(name + "_PART", part, Owner::program);
}

void Mask::add(const Strings& variables, Owner owner) {
  for (const auto& [name, value] : variables) add(name, value, owner);
}

void Mask::add_typed(const std::string& name, const std::string& value) {
  if (is_short_word(value) && !is_known(value)) allow(value);
  add(name, value, Owner::caller);
}

void Mask::add_command(std::string_view command) {
  for (const auto& [name, value, is_credential] : values_typed_in(command))
    is_credential ? add(name, value, Owner::caller) : add_typed(name, value);
}

void Mask::add_file(std::string_view text, Owner owner) {
  for (const TypedValue& each : values_typed_in(text)) add(each.name, each.value, owner);
}

void Mask::allow(const std::string& text) {
  if (!allowed_.insert(text).second) return;
  std::erase_if(secrets_, [&](const auto& entry) {
    return text.find(entry.second.value) != std::string::npos;
  });
}

bool Mask::is_known(std::string_view value) const {
  return std::ranges::any_of(secrets_,
                             [&](const auto& entry) { return entry.second.value == value; });
}

void Mask::add_value(const std::string& name, std::string_view value, Owner owner) {
  const auto shows_it = [&](const std::string& text) {
    return text.find(value) != std::string::npos;
  };
  if (value.size() < kShortestValue || is_plain_value(value) ||
      std::ranges::any_of(allowed_, shows_it))
    return;
  for (auto [each, end] = secrets_.equal_range(value[0]); each != end; ++each) {
    if (each->second.value != value) continue;
    if (each->second.owner <= owner) return;
    secrets_.erase(each);
    break;
  }
  // Two sides may give one variable different values.
  std::string own = name;
  for (int number = 2; values_.emplace(own, value).first->second != value; ++number)
    own = fmt::format("{}_{}", name, number);
  secrets_.emplace(value[0], Secret{own, std::string(value), owner});
}

NamedPart Mask::longest_at(std::string_view text, size_t at, Text kind) const {
  NamedPart longest{at};
  // An address may have encoded any first byte.
  auto [each, end] = text[at] == '%' ? std::pair(secrets_.begin(), secrets_.end())
                                     : secrets_.equal_range(text[at]);
  for (; each != end; ++each) {
    const auto& [name, value, owner] = each->second;
    const size_t size = match_size(text.substr(at), value);
    if (size <= longest.size || (kind == Text::command && owner == Owner::program) ||
        (kind == Text::message && is_short_word(value)) ||
        !stands_alone(text, at, at + size, value))
      continue;
    longest = {at, size, name};
  }
  return longest;
}

std::vector<NamedPart> Mask::find(std::string_view text, Text kind) const {
  const std::vector<NamedPart> credentials = credentials_in(text);
  auto credential = credentials.begin();
  std::vector<NamedPart> parts;
  for (size_t at = 0; at < text.size();) {
    NamedPart part = longest_at(text, at, kind);
    while (credential != credentials.end() && credential->at + credential->size <= at) ++credential;
    if (credential != credentials.end() && credential->at <= at &&
        credential->at + credential->size > at + part.size)
      part = {at, credential->at + credential->size - at, credential->name};
    // What was masked before stays as it is.
    at += part.size > 0 ? part.size : std::max<size_t>(placeholder_size(text.substr(at)), 1);
    if (part.size > 0) parts.push_back(std::move(part));
  }
  return parts;
}

std::string Mask::masked(std::string_view text, Text kind) const {
  return replace_parts(text, find(text, kind),
                       [](std::string_view /*before*/, std::string_view /*part*/,
                          const std::string& name) { return "$" + name; });
}

std::string Mask::pasteable(std::string_view command) const {
  char quote = 0;
  const auto reference = [&](std::string_view before, std::string_view part,
                             const std::string& name) {
    const char opened = quote_after(before, quote);
    quote = quote_after(part, opened);
    const std::string value = is_variable_name(name) ? "$" + name : "$(printenv " + name + ")";
    // Unquoted, it was several words, and must become so again.
    if (opened == 0 && quote == 0 && part.find(' ') != std::string_view::npos) return value;
    return std::string(opened == 0 ? 0 : 1, opened) + '"' + value + '"' +
           std::string(quote == 0 ? 0 : 1, quote);
  };
  return replace_parts(command, find(command, Text::command), reference);
}

std::string Mask::storable(std::string_view command, Text kind) const {
  return replace_parts(command, find(command, kind),
                       [](std::string_view /*before*/, std::string_view part,
                          const std::string& name) { return placeholder_for(name, part); });
}

std::optional<std::string> Mask::value_of(const std::string& name) const {
  return values_.contains(name) ? std::optional(values_.at(name)) : std::nullopt;
}

Mask* ProcessMask::operator->() const {
  static Mask mask = [] {
    Mask first;
    first.add(process_variables(), Mask::Owner::caller);
    return first;
  }();
  return &mask;
}

std::recursive_mutex& ProcessMask::mutex() {
  static std::recursive_mutex one;
  return one;
}

}  // namespace bench
