#include "base/placeholders.hpp"

#include "base/digest.hpp"
#include "base/error.hpp"
#include "base/parsing.hpp"

namespace bench {
namespace {

constexpr size_t kHashDigits = 4;
// Of "#3fa2}".
constexpr size_t kEndingSize = kHashDigits + 2;

size_t next_placeholder(std::string_view text) {
  size_t at = text.find("${");
  while (at != std::string_view::npos && placeholder_size(text.substr(at)) == 0)
    at = text.find("${", at + 1);
  return at;
}

std::string name_in_placeholder(std::string_view text) {
  return std::string(text.substr(2, text.find('#') - 2));
}

}  // namespace

std::string placeholder_for(std::string_view name, std::string_view value) {
  // The salt is fixed, since each new one would publish 16 more bits of the same value.
  const std::string hash = digest_of_text(fmt::format("bench placeholder\n{}", value));
  return fmt::format("${{{}#{}}}", name, hash.substr(0, kHashDigits));
}

size_t placeholder_size(std::string_view text) {
  if (!text.starts_with("${")) return 0;
  const size_t mark = text.find_first_of("#$} ", 2);
  if (mark == std::string_view::npos || mark + kEndingSize > text.size()) return 0;
  const bool ends_well = text[mark] == '#' && is_hash(text.substr(mark + 1, kHashDigits)) &&
                         text[mark + kEndingSize - 1] == '}';
  return ends_well ? mark + kEndingSize : 0;
}

bool is_placeholder(std::string_view text) {
  return !text.empty() && placeholder_size(text) == text.size();
}

std::set<std::string> placeholder_names(std::string_view text) {
  std::set<std::string> names;
  for (size_t at = 0; (at = next_placeholder(text)) != std::string_view::npos;
       text.remove_prefix(at + 1))
    names.insert(name_in_placeholder(text.substr(at)));
  return names;
}

std::string value_to_keep(const std::string& name, const std::string& value) {
  return may_keep_value(name, value) || is_placeholder(value) ? value
                                                              : placeholder_for(name, value);
}

Strings values_to_keep(Strings variables) {
  variables.erase(kTelemetrySwitch);
  for (auto& [name, value] : variables) value = value_to_keep(name, value);
  return variables;
}

std::string value_to_show(const std::string& kept) {
  if (!is_placeholder(kept)) return kept;
  return fmt::format("(hidden {})", kept.substr(kept.size() - kHashDigits - 1, kHashDigits));
}

std::string restored(std::string_view stored, std::string_view today, const ValueLookup& lookup,
                     std::set<std::string>& changed) {
  std::string text;
  for (size_t at = 0; (at = next_placeholder(stored)) != std::string_view::npos;) {
    text += stored.substr(0, at);
    const std::string_view placeholder = stored.substr(at, placeholder_size(stored.substr(at)));
    const std::string name = name_in_placeholder(placeholder);
    stored.remove_prefix(at + placeholder.size());

    const std::string_view rest = today.starts_with(text) ? today.substr(text.size()) : "";
    const std::string_view next = stored.substr(0, next_placeholder(stored));
    std::optional<std::string> value(next.empty() ? rest : rest.substr(0, rest.find(next)));
    if (placeholder_for(name, *value) != placeholder) value = lookup(name);
    if (!value)
      fail(
          "it was recorded with a value of {0}, which is not kept. Set {0}, or record a new "
          "baseline.",
          name);
    if (placeholder_for(name, *value) != placeholder) changed.insert(name);
    text += *value;
  }
  return text += stored;
}

}  // namespace bench
