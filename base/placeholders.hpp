#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "base/variables.hpp"

namespace bench {

// A placeholder stands in stored text for a value that may be a secret: "${NAME#3fa2}". The digits
// are 16 bits of a salted hash, which show a change and are too few to confirm a guess.
std::string placeholder_for(std::string_view name, std::string_view value);

// Of the one that the text begins with; 0 if it begins with none.
size_t placeholder_size(std::string_view text);
bool is_placeholder(std::string_view text);
std::set<std::string> placeholder_names(std::string_view text);

// The value itself if it may be kept or is a placeholder already, and else its placeholder.
std::string value_to_keep(const std::string& name, const std::string& value);
// The same for a case's settings, which never include kTelemetrySwitch.
Strings values_to_keep(Strings variables);

// A kept value for people to read, with "(hidden 3fa2)" for a placeholder.
std::string value_to_show(const std::string& kept);

using ValueLookup = std::function<std::optional<std::string>(const std::string& name)>;

// Fills in the placeholders of stored text. The recorded value is taken where `today`, the text's
// present form, still has it in that place. Otherwise `lookup` gives the present value, and its
// name joins `changed` unless it is the recorded one. Throws if there is none.
std::string restored(std::string_view stored, std::string_view today, const ValueLookup& lookup,
                     std::set<std::string>& changed);

}  // namespace bench
