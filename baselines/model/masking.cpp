#include "baselines/model/masking.hpp"

#include <algorithm>

#include "base/placeholders.hpp"

namespace bench {
namespace {

// Of "--login=" in "--login=me", and of "-p" in "-pSecret"; 0 if it is no option.
size_t option_size(const std::string& argument) {
  if (!argument.starts_with('-')) return 0;
  if (const size_t equals = argument.find('='); equals != std::string::npos) return equals + 1;
  return argument.starts_with("--") || is_ordinary_word(argument.substr(1)) ? argument.size() : 2;
}

std::string name_of_argument(const std::vector<std::string>& arguments, size_t at) {
  std::string option = arguments[at].substr(0, option_size(arguments[at]));
  if (option.empty() && at > 0 && option_size(arguments[at - 1]) == arguments[at - 1].size())
    option = arguments[at - 1];
  if (option.ends_with('=')) option.pop_back();
  return option.empty() ? "ARGUMENT_" + std::to_string(at + 1)
                        : "ARGUMENT_" + variable_name_for(option);
}

}  // namespace

Properties with_storable_commands(Properties options) {
  for (const char* option : {"cmd", "build"}) {
    if (options.contains(option))
      options[option] = the_mask()->storable(property_text(options, option));
  }
  return options;
}

std::vector<std::string> arguments_to_keep(std::vector<std::string> arguments,
                                           const std::string& command, const Path& folder,
                                           const Mask& mask) {
  const std::vector<std::string> given = arguments;
  for (size_t at = 0; at < given.size(); ++at) {
    const size_t start = option_size(given[at]);
    const std::string value = given[at].substr(start);
    const bool is_typed = command.find(value) != std::string::npos;
    std::string kept = mask.storable(value, is_typed ? Mask::Text::command : Mask::Text::output);
    std::error_code ignored;
    const std::string name = name_of_argument(given, at);
    const bool is_harmless = may_keep_value(name, value) || exists(folder / value, ignored) ||
                             (is_ordinary_word(value) && !is_credential_name(name));
    if (!is_typed && !is_placeholder(kept) && (kept != value || !is_harmless))
      kept = placeholder_for(name, value);
    arguments[at].replace(start, value.size(), kept);
  }
  return arguments;
}

TypedValues argument_values(const std::vector<std::string>& arguments) {
  TypedValues values;
  for (size_t at = 0; at < arguments.size(); ++at) {
    if (const size_t start = option_size(arguments[at]); start < arguments[at].size())
      values.emplace_back(name_of_argument(arguments, at), arguments[at].substr(start));
  }
  return values;
}

std::optional<std::string> argument_value(const std::vector<std::string>& arguments,
                                          const std::string& name) {
  for (const auto& [own, value] : argument_values(arguments)) {
    if (own == name) return value;
  }
  return std::nullopt;
}

void mask_names(CaseInfo& info, const Mask& mask) {
  const auto apply = [&](std::string& text) { text = mask.masked(text, Mask::Text::message); };
  for (Row& row : info.rows) {
    for (std::string* name : {&row.name, &row.label, &row.op, &row.serves, &row.variant_of})
      apply(*name);
    for (auto& attribute : row.attributes) apply(attribute.second);
  }
  std::ranges::for_each(info.warnings, apply);
  std::ranges::for_each(info.failures, apply);
}

}  // namespace bench
