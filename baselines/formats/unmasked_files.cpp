#include "baselines/formats/unmasked_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "base/placeholders.hpp"
#include "base/shell_text.hpp"
#include "baselines/formats/json.hpp"
#include "baselines/model/masking.hpp"

namespace bench {
namespace {

// The keys of all formats whose text may have come from outside. Ids, names of layers, commits and
// digests are left alone, since other files refer to them.
constexpr std::array kCommandsToRun = {"cmd", "build"};
constexpr std::array kCommandsToPaste = {"reproduce", "accept", "flags"};
constexpr std::array kSentences = {"reason",      "summary",     "warnings",   "causes",
                                   "differences", "not_checked", "suite_entry"};

bool is_among(std::string_view key, const auto& keys) { return std::ranges::count(keys, key) > 0; }

// Visits each string with its key, and whether it is the value of the setting of that name.
void for_each_string(auto& json, const auto& visit, const std::string& key = "",
                     bool is_setting = false) {
  if (json.is_string()) visit(key, json, is_setting);
  for (auto member = json.begin(); json.is_structured() && member != json.end(); ++member) {
    if (member->is_string() || member->is_structured())
      for_each_string(*member, visit, json.is_object() ? member.key() : key,
                      json.is_object() && key == "settings");
  }
}

struct SettingChange {
  std::string name;
  std::array<std::string, 2> values;
};

// Of the cause "setting NAME: OLD -> NEW".
std::optional<SettingChange> setting_change_in(const std::string& text) {
  constexpr std::string_view kOpening = "setting ";
  const size_t colon = text.find(": ");
  const size_t arrow = text.find(" -> ", colon);
  if (!text.starts_with(kOpening) || arrow == std::string::npos) return std::nullopt;
  return SettingChange{text.substr(kOpening.size(), colon - kOpening.size()),
                       {text.substr(colon + 2, arrow - colon - 2), text.substr(arrow + 4)}};
}

bool is_a_value(const std::string& side) {
  return side != "unset" && !side.starts_with("(hidden ");
}

// A command's output may hold a secret of that day, which no later run can know.
size_t start_of_output(const std::string& text) {
  return std::min({text.find(" It said: "), text.find(" Traceback (most recent call last):\n"),
                   text.find(" its step threw an exception: ")});
}

// The caller's shell may have put a secret there that was rotated long ago.
bool may_be_old_secret(const std::string& word) {
  constexpr size_t kShortest = 10;
  const bool is_a_name = word.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string::npos;
  const bool has_token = std::ranges::any_of(name_runs(word), looks_random);
  return word.size() >= kShortest && !is_a_name && word.find('$') == std::string::npos &&
         (has_token || word.find_first_of("./= ") == std::string::npos);
}

// Each gets the name by which a later run finds today's argument in its place.
void learn_arguments(const std::string& command, Mask& mask) {
  for (const auto& [name, value] : argument_values(command_words(command))) {
    if (may_be_old_secret(value)) mask.add(name, value, Mask::Owner::caller);
  }
}

}  // namespace

void UnmaskedFiles::learn(const Json& document) {
  // The settings come first, so that a value goes by its variable's own name.
  for_each_string(document, [&](const std::string& name, const Json& value, bool is_setting) {
    if (is_setting) mask_.add(name, value, Mask::Owner::caller);
  });
  for_each_string(document, [&](const std::string& key, const Json& text, bool is_setting) {
    if (!is_setting) learn_text(key, text.get_ref<const std::string&>());
  });
}

void UnmaskedFiles::learn_text(std::string_view key, const std::string& text) {
  if (key == "id") mask_.allow(text);
  if (is_among(key, kCommandsToRun) || is_among(key, kCommandsToPaste) || text.starts_with("cmd: "))
    mask_.add_command(text);
  if (is_among(key, kCommandsToRun) || text.starts_with("cmd: ")) learn_arguments(text, mask_);
  if (is_among(key, kCommandsToPaste)) {
    const std::vector<std::string> words = command_words(text);
    for (size_t at = 1; at < words.size(); ++at) {
      if (words[at - 1].ends_with("-cmd") || words[at - 1] == "--build")
        learn_arguments(words[at], mask_);
    }
  }
  if (const std::optional<SettingChange> change = setting_change_in(text)) {
    for (const std::string& value : change->values) {
      if (is_a_value(value)) mask_.add(change->name, value, Mask::Owner::caller);
    }
  }
}

bool UnmaskedFiles::mask(Json& document) {
  learn(document);
  bool has_changed = document.contains("arguments") && mask_arguments(document);
  for_each_string(document, [&](const std::string& key, Json& text, bool is_setting) {
    Json masked = is_setting ? kept_value(key, text) : masked_text(key, text);
    has_changed = has_changed || masked != text;
    text = std::move(masked);
  });
  Json marked = {
      {"format", document.at("format")}, {"version", document.at("version")}, {kMaskedKey, true}};
  for (const auto& member : document.items()) marked[member.key()] = std::move(member.value());
  document = std::move(marked);
  return has_changed;
}

bool UnmaskedFiles::mask_arguments(Json& manifest) {
  const Json& config = manifest.at("config");
  const std::vector<std::string> given = manifest["arguments"];
  const std::vector<std::string> kept =
      arguments_to_keep(given, config.value("cmd", ""),
                        Path(config.value("dir", "")) / manifest.value("subfolder", ""), mask_);
  for (const std::string& argument : kept) names_.merge(placeholder_names(argument));
  manifest["arguments"] = kept;
  return kept != given;
}

std::string UnmaskedFiles::masked_text(std::string_view key, std::string text) {
  const bool is_command = is_among(key, kCommandsToRun) || is_among(key, kCommandsToPaste);
  // A waiver is known to be spent by its very words.
  if (!is_command && (!is_among(key, kSentences) || text.find("[waiver: ") != std::string::npos))
    return text;
  if (std::optional<SettingChange> change = setting_change_in(text)) {
    for (std::string& value : change->values) {
      if (is_a_value(value)) value = value_to_show(kept_value(change->name, value));
    }
    return fmt::format("setting {}: {} -> {}", change->name, change->values[0], change->values[1]);
  }
  if (const size_t at = start_of_output(text); !is_command && at != std::string::npos) {
    text.replace(at, text.size(),
                 " (an earlier release kept its output unmasked, so it is left out)");
    has_dropped_output_ = true;
  }
  const Mask::Text kind = is_command ? Mask::Text::command : Mask::Text::message;
  for (const NamedPart& part : mask_.find(text, kind)) names_.insert(mask_.variable_of(part.name));
  if (!is_command) return mask_.masked(text, kind);
  return is_among(key, kCommandsToRun) ? mask_.storable(text) : mask_.pasteable(text);
}

std::string UnmaskedFiles::kept_value(const std::string& name, const std::string& value) {
  std::string kept = value_to_keep(name, value);
  if (kept != value) names_.insert(name);
  return kept;
}

}  // namespace bench
