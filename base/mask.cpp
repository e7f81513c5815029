#include "base/mask.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/placeholders.hpp"
#include "base/shell_text.hpp"

namespace bench {
namespace {

// A shorter value would be found in any text, and could be guessed anyway.
constexpr size_t kShortestValue = 4;

std::string_view without_outer_space(std::string_view text) {
  constexpr const char* kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

// What a program may print by itself: a line of a key, an item of a list, a field of JSON or of a
// connection string, or the path of a webhook.
std::vector<std::string_view> printable_parts(std::string_view value) {
  constexpr size_t kShortestPart = 8;
  constexpr size_t kShortestPath = 16;
  std::vector<std::string_view> parts;
  const size_t scheme = value.find("://");
  const char* const separators =
      scheme == std::string_view::npos ? " \t\r\n,;:=\"'{}[]" : " \t\r\n,;\"'";
  for (size_t at = 0, end = 0; at < value.size(); at = end + 1) {
    end = std::min(value.find_first_of(separators, at), value.size());
    const std::string_view part = value.substr(at, end - at);
    if (part.size() >= kShortestPart && !is_ordinary_word(part) && !part.starts_with('-') &&
        !names_a_file(part))
      parts.push_back(part);
  }
  const size_t path = scheme == std::string_view::npos ? scheme : value.find('/', scheme + 3);
  if (path != std::string_view::npos && value.size() - path >= kShortestPath)
    parts.push_back(value.substr(path));
  std::ranges::copy_if(name_runs(value), std::back_inserter(parts), looks_random);
  return parts;
}

// How many bytes at the start of the text spell this one: as it is, as %XX, or escaped.
size_t spelling_size(std::string_view text, char letter) {
  for (const std::string_view escape : {"%", "\\x"}) {
    if (text.starts_with(escape) && in_upper_case(text.substr(escape.size(), 2)) ==
                                        fmt::format("{:02X}", static_cast<unsigned char>(letter)))
      return escape.size() + 2;
  }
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
  constexpr size_t kUnicodeEscape = 6;
  size_t at = 0;
  bool is_in_escape = false;
  for (const char letter : value) {
    // JSON spells all the bytes of a character with one or two escapes.
    const auto byte = static_cast<unsigned char>(letter);
    if (byte >= 0xc0 || byte < 0x80)
      is_in_escape = byte >= 0xc0 && text.substr(at).starts_with("\\u");
    if (is_in_escape) {
      at = std::min(text.size(),
                    at + (kUnicodeEscape * ((byte >= 0xc0 ? 1U : 0U) + (byte >= 0xf0 ? 1U : 0U))));
      continue;
    }
    size_t size = 0;
    while ((size = spelling_size(text.substr(at), letter)) == 0) {
      if (at == 0 || text.substr(at, 1).find_first_of("\\'\"") != 0) return 0;
      ++at;
    }
    at += size;
  }
  return at;
}

// Programs print the start of a token, to tell it from others.
size_t token_start_size(std::string_view text, std::string_view value) {
  constexpr size_t kShortest = 12;
  const auto size = static_cast<size_t>(std::ranges::mismatch(text, value).in1 - text.begin());
  return size >= kShortest && std::ranges::all_of(value, is_name_character) && looks_random(value)
             ? size
             : 0;
}

constexpr std::string_view kEllipsis = "...";

// pytest and Python's reprlib cut the middle out of a long value, and leave its two ends.
size_t cut_end_size(std::string_view text, size_t at, std::string_view value) {
  constexpr size_t kShortest = 6;
  const std::string_view rest = text.substr(at);
  const auto same = static_cast<size_t>(std::ranges::mismatch(rest, value).in1 - rest.begin());
  if (same >= kShortest && rest.substr(same).starts_with(kEllipsis)) return same;
  if (!text.substr(0, at).ends_with(kEllipsis)) return 0;
  for (size_t size = value.size(); size >= kShortest; --size) {
    if (rest.starts_with(value.substr(value.size() - size))) return size;
  }
  return 0;
}

// A short value counts only by itself, and an ordinary word not as a part of a path or a flag
// either.
bool stands_alone(std::string_view text, size_t start, size_t end, std::string_view value) {
  constexpr size_t kShortestInWord = 6;
  const bool is_word = is_ordinary_word(value);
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

// `replace` is given each part's name and text.
std::string replace_parts(std::string_view text, const std::vector<NamedPart>& parts,
                          const auto& replace) {
  std::string result;
  size_t done = 0;
  for (const auto& [at, size, name] : parts) {
    result += text.substr(done, at - done);
    result += replace(name, text.substr(at, size));
    done = at + size;
  }
  return result += text.substr(done);
}

}  // namespace

void Mask::add(const std::string& name, const std::string& value, Owner owner) {
  if (is_standard_variable(name) || is_placeholder(value)) return;
  const std::string_view text = without_outer_space(value);
  if (may_keep_value(name, text) ||
      (names_a_file(text) && !(is_ordinary_word(text) && is_credential_name(name))))
    return;
  add_value({name, std::string(text), owner, is_ordinary_word(text) && !is_credential_name(name)});
  for (const NamedPart& part : credentials_in(text))
    add_value({part.name, std::string(text.substr(part.at, part.size)), owner, false});
  for (const std::string_view part : printable_parts(text)) {
    if (!is_plain_value(part))
      add_value({name + "_PART", std::string(part), Owner::program, !looks_random(part)});
  }
}

void Mask::add(const Strings& variables, Owner owner) {
  for (const auto& [name, value] : variables) add(name, value, owner);
}

void Mask::add(const TypedValues& values, Owner owner) {
  for (const auto& [name, value] : values) add(name, value, owner);
}

Mask Mask::only(const std::set<std::string>& names) const {
  Mask copy = *this;
  std::erase_if(copy.secrets_, [&](const auto& entry) {
    const std::string name = variable_of(entry.second.name);
    return !is_credential_name(name) && std::ranges::none_of(names, [&](const std::string& each) {
      return name.starts_with(each);
    });
  });
  return copy;
}

void Mask::allow(const std::string& text) {
  if (!allowed_.insert(text).second) return;
  std::erase_if(secrets_, [&](const auto& entry) {
    return text.find(entry.second.value) != std::string::npos;
  });
}

void Mask::add_value(Secret secret) {
  const std::string& value = secret.value;
  const auto shows_it = [&](const std::string& text) {
    return text.find(value) != std::string::npos;
  };
  if (value.size() < kShortestValue || std::ranges::any_of(allowed_, shows_it)) return;
  for (auto [each, end] = secrets_.equal_range(value[0]); each != end; ++each) {
    const Secret& known = each->second;
    if (known.value == value && known.owner <= secret.owner &&
        (secret.is_only_in_output || !known.is_only_in_output))
      return;
  }
  // Two sides may give one variable different values.
  const std::string variable = secret.name;
  for (int number = 2; values_.emplace(secret.name, value).first->second != value; ++number)
    secret.name = fmt::format("{}_{}", variable, number);
  if (secret.name != variable) made_up_names_.emplace(secret.name, variable);
  const char first = value[0];
  secrets_.emplace(first, std::move(secret));
}

NamedPart Mask::longest_at(std::string_view text, size_t at, Text kind) const {
  NamedPart longest{at};
  // An escape or an ellipsis may stand for any first byte.
  auto [each, end] = text[at] == '%' || text[at] == '\\' || text.substr(0, at).ends_with(kEllipsis)
                         ? std::pair(secrets_.begin(), secrets_.end())
                         : secrets_.equal_range(text[at]);
  for (; each != end; ++each) {
    const auto& [name, value, owner, is_only_in_output] = each->second;
    if ((kind == Text::command && owner == Owner::program) ||
        (kind != Text::output && is_only_in_output))
      continue;
    size_t size = match_size(text.substr(at), value);
    if (size == 0 && kind == Text::output) size = token_start_size(text.substr(at), value);
    if (size == 0 && kind != Text::command && !is_only_in_output)
      size = cut_end_size(text, at, value);
    if (size <= longest.size || !stands_alone(text, at, at + size, value)) continue;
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
  return replace_parts(
      text, find(text, kind),
      [](const std::string& name, std::string_view /*part*/) { return "$" + name; });
}

std::string Mask::pasteable(std::string_view command, bool is_required) const {
  std::string line;
  size_t done = 0;
  for (const auto& [at, size, name] : find(command, Text::command)) {
    const auto open_at = [&](size_t place) { return quote_after(command.substr(0, place)); };
    const char before = open_at(at);
    const char after = open_at(at + size);
    std::string value = is_required ? "${" + name + ":?}" : "$" + name;
    if (!is_variable_name(name)) value = "$(printenv " + name + ")";
    // Quotes that hold nothing else are left out.
    const bool opens_here = before != 0 && at > done && open_at(at - 1) == 0;
    const bool closes_here = after != 0 && command.substr(at + size).starts_with(after);
    line += command.substr(done, at - done - (opens_here ? 1 : 0));
    if (before != 0 && !opens_here) line += before;
    // Unquoted, it was several words, and must become so again.
    const bool is_words =
        before == 0 && after == 0 && command.substr(at, size).find(' ') != std::string_view::npos;
    line += is_words ? value : '"' + value + '"';
    if (after != 0 && !closes_here) line += after;
    done = at + size + (closes_here ? 1 : 0);
  }
  return line += command.substr(done);
}

std::string Mask::storable(std::string_view command, Text kind) const {
  return replace_parts(command, find(command, kind),
                       [&](const std::string& name, std::string_view part) {
                         return placeholder_for(variable_of(name), part);
                       });
}

std::string Mask::variable_of(const std::string& name) const {
  return made_up_names_.contains(name) ? made_up_names_.at(name) : name;
}

std::optional<std::string> Mask::value_of(const std::string& name) const {
  return values_.contains(name) ? std::optional(values_.at(name)) : std::nullopt;
}

Mask* ProcessMask::operator->() const {
  // It is never destroyed, since a relay may still be at work while the process exits.
  static Mask* const kMask = [] {
    auto* mask = new Mask();
    mask->add(process_variables(), Mask::Owner::caller);
    return mask;
  }();
  return kMask;
}

std::string masked_output(std::string_view text) {
  const ProcessMask mask;
  for (const auto& [name, value] : assignments_in(text)) {
    if (is_credential_name(name)) mask->add(name, value, Mask::Owner::program);
  }
  return mask->masked(text, Mask::Text::output);
}

std::recursive_mutex& ProcessMask::mutex() {
  static std::recursive_mutex one;
  return one;
}

}  // namespace bench
