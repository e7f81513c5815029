#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/spelling.hpp"
#include "networks/graph.hpp"
#include "reports/document.hpp"

namespace bench {

struct Option {
  enum class Count : uint8_t {
    once,
    // May be given again.
    repeated,
    // Takes all the words up to the next flag.
    list,
    // Stands for all flags that begin as its name does, up to the dots. They are not parsed.
    passed_on,
  };

  std::string name;
  // Empty for a switch.
  std::string placeholder{};
  // One sentence.
  std::string help{};
  Count count = Count::once;
  // The heading that the help lists it under, if not that of its group.
  std::string section{};
};

// A parsed command line. Every getter checks its value and names the flag if it is wrong.
class Arguments {
 public:
  // Throws, with the nearest valid flag, on a word that the options do not allow.
  Arguments(std::vector<std::string> words, const std::vector<Option>& options);

  // As if these values had been given.
  explicit Arguments(const std::map<std::string, std::string>& values);

  bool has(const std::string& name) const { return values_.contains(name); }
  std::string text(const std::string& name, const std::string& fallback = "") const;
  std::vector<std::string> all(const std::string& name) const;
  int64_t integer(const std::string& name, int64_t fallback, int64_t least, int64_t most) const;

  template <typename Table, typename Value>
  Value choice(const std::string& name, const Table& table, Value fallback) const {
    return has(name) ? find_named(table, text(name), "--" + name).value : fallback;
  }

  // The given ones among these flags, by name. A switch is "true", and repeated values have commas
  // between them.
  std::map<std::string, std::string> texts(const std::vector<std::string>& names) const;

  // The words that belong to no flag.
  const std::vector<std::string>& operands() const { return operands_; }

  const std::vector<std::string>& passed_on() const { return passed_on_; }

  // The given ones among these flags, as they would be typed again, each with a space before it.
  std::string repeat(const std::vector<std::string>& names) const;

  // The same as words, for another program's command line.
  std::vector<std::string> words(const std::vector<std::string>& names) const;

  // Throws if any of `names` is given; `context` ends the sentence "--flag does not go with ...".
  void forbid(const std::vector<std::string>& names, std::string_view context) const;

 private:
  std::map<std::string, std::vector<std::string>> values_;
  std::vector<std::string> operands_;
  std::vector<std::string> passed_on_;
};

// Splits text into words as a shell would.
std::vector<std::string> shell_words(const std::string& text);

}  // namespace bench
