#include "harness/cli/arguments.hpp"

#include <fmt/ranges.h>
#include <boost/program_options.hpp>

#include <algorithm>

#include "base/error.hpp"
#include "base/parsing.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

namespace po = boost::program_options;

// A value that is itself made of flags must not be taken for the next flag.
std::vector<std::string> join_flag_values(std::vector<std::string> words,
                                          const std::vector<Option>& options) {
  for (size_t at = 0; at + 1 < words.size(); ++at) {
    const auto takes_flags = [&](const Option& option) {
      return option.placeholder == "'FLAGS'" && words[at] == "--" + option.name;
    };
    if (words[at + 1].empty() || std::ranges::none_of(options, takes_flags)) continue;
    words[at] += "=" + words[at + 1];
    words.erase(words.begin() + static_cast<ptrdiff_t>(at) + 1);
  }
  return words;
}

[[noreturn]] void fail_unknown_flag(const std::string& word, const std::vector<Option>& options) {
  std::vector<std::string> flags;
  flags.reserve(options.size());
  for (const Option& option : options) flags.push_back("--" + option.name);
  const std::string flag = word.substr(0, word.find('='));
  if (const auto hint = nearest(flag, flags))
    fail("unknown flag '{}'. Did you mean '{}'?", flag, *hint);
  fail("unknown flag '{}'. `bench help COMMAND` lists the valid ones.", flag);
}

std::vector<po::option> parse(const std::vector<std::string>& words,
                              const std::vector<Option>& options) {
  po::options_description description;
  for (const Option& option : options) {
    auto* value = po::value<std::vector<std::string>>();
    if (option.placeholder.empty()) value->zero_tokens();
    if (option.count == Option::Count::list) value->multitoken();
    description.add_options()(option.name.c_str(), value);
  }
  namespace style = po::command_line_style;
  try {
    return po::command_line_parser(join_flag_values(words, options))
        .options(description)
        .style(style::allow_long | style::long_allow_adjacent | style::long_allow_next)
        .run()
        .options;
  } catch (const po::unknown_option& error) {
    fail_unknown_flag(error.get_option_name(), options);
  } catch (const po::error& error) {
    fail("{}.", error.what());
  }
}

}  // namespace

Arguments::Arguments(std::vector<std::string> words, const std::vector<Option>& options) {
  if (const auto family = std::ranges::find(options, Option::Count::passed_on, &Option::count);
      family != options.end()) {
    const auto is_member = [prefix = "--" + family->name.substr(0, family->name.find('.'))](
                               const std::string& word) { return word.starts_with(prefix); };
    std::ranges::copy_if(words, std::back_inserter(passed_on_), is_member);
    std::erase_if(words, is_member);
  }
  for (const po::option& given : parse(words, options)) {
    const std::string& name = given.string_key;
    if (name.empty()) {
      const std::string& word = given.value.at(0);
      if (word.size() > 1 && word[0] == '-') fail_unknown_flag(word, options);
      operands_.push_back(word);
      continue;
    }
    const Option& option = find_named(options, name, "flag");
    if (has(name) && option.count == Option::Count::once) fail("--{} is given twice.", name);
    std::vector<std::string>& values = values_[name];
    for (const std::string& value : given.value) {
      // After "=" it can only be a value.
      if (value.starts_with("--") && given.original_tokens.size() > 1) {
        fail("--{} needs a value ({}) before '{}'.", name, option.placeholder, value);
      }
      values.push_back(value);
    }
  }
}

Arguments::Arguments(const std::map<std::string, std::string>& values) {
  for (const auto& [name, value] : values) values_[name] = {value};
}

std::string Arguments::text(const std::string& name, const std::string& fallback) const {
  return all(name).empty() ? fallback : all(name)[0];
}

std::vector<std::string> Arguments::all(const std::string& name) const {
  return has(name) ? values_.at(name) : std::vector<std::string>();
}

int64_t Arguments::integer(const std::string& name, int64_t fallback, int64_t least,
                           int64_t most) const {
  return has(name) ? parse_integer(name, text(name), least, most) : fallback;
}

std::map<std::string, std::string> Arguments::texts(const std::vector<std::string>& names) const {
  std::map<std::string, std::string> given;
  for (const std::string& name : names) {
    if (has(name))
      given[name] = all(name).empty() ? "true" : fmt::format("{}", fmt::join(all(name), ","));
  }
  return given;
}

std::string Arguments::repeat(const std::vector<std::string>& names) const {
  std::string line;
  for (const std::string& name : names) {
    for (const std::string& value : all(name)) line += ' ' + shell_flag(name, value);
  }
  return line;
}

std::vector<std::string> Arguments::words(const std::vector<std::string>& names) const {
  std::vector<std::string> given;
  for (const std::string& name : names) {
    if (has(name) && all(name).empty()) given.push_back("--" + name);
    for (const std::string& value : all(name)) given.push_back(fmt::format("--{}={}", name, value));
  }
  return given;
}

void Arguments::forbid(const std::vector<std::string>& names, std::string_view context) const {
  for (const std::string& name : names) {
    if (has(name)) fail("--{} does not go with {}.", name, context);
  }
}

std::vector<std::string> shell_words(const std::string& text) { return po::split_unix(text); }

}  // namespace bench
