#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace bench {

// How many letters must be added, removed, changed or swapped to make one of the other.
size_t edit_distance(std::string_view a, std::string_view b);

// The candidate that `word` is most likely a misspelling of, if any is close.
std::optional<std::string> nearest(std::string_view word,
                                   const std::vector<std::string>& candidates);

// Throws "unknown WHAT 'word'" with the nearest candidate and, when they are few, all of them.
[[noreturn]] void fail_unknown(std::string_view what, std::string_view word,
                               const std::vector<std::string>& candidates);

template <typename Table>
std::vector<std::string> names_of(const Table& table) {
  std::vector<std::string> names;
  names.reserve(table.size());
  for (const auto& entry : table) names.emplace_back(entry.name);
  return names;
}

// The entry of `table` whose `name` is `word`; throws with a spelling hint when there is none.
template <typename Table>
const auto& find_named(const Table& table, std::string_view word, std::string_view what) {
  for (const auto& entry : table) {
    if (entry.name == word) return entry;
  }
  fail_unknown(what, word, names_of(table));
}

// A row of a table that gives the values of an enumeration their names.
template <typename Value>
struct Named {
  std::string_view name;
  Value value;
};

template <typename Table, typename Value>
std::string name_of(const Table& table, Value value) {
  for (const auto& entry : table) {
    if (entry.value == value) return std::string(entry.name);
  }
  return {};
}

}  // namespace bench
