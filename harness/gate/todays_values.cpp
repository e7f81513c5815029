#include "harness/gate/todays_values.hpp"

#include "base/mask.hpp"
#include "base/placeholders.hpp"
#include "base/shell_text.hpp"
#include "baselines/model/masking.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "harness/sampling/rounds.hpp"

namespace bench {

std::string TodaysValues::command(const std::string& stored, const std::string& today) {
  the_mask()->add_command(today);
  const auto lookup = [&](const std::string& name) -> std::optional<std::string> {
    for (const auto& [own, value] : values_typed_in(today)) {
      if (own == name) return value;
    }
    const std::optional<std::string> variable = the_mask()->value_of(name);
    return variable ? variable : argument_value(command_words(today), name);
  };
  return restored(stored, today, lookup, changed_);
}

ReferenceBuild TodaysValues::build(ReferenceBuild kept) {
  for (auto setting = kept.settings.begin(); setting != kept.settings.end();) {
    auto& [name, value] = *setting;
    const std::optional<std::string> now = is_placeholder(value) ? value_of(name) : value;
    if (is_placeholder(value) && placeholder_for(name, now.value_or("")) != value)
      changed_.insert(name);
    value = now.value_or("");
    setting = now ? std::next(setting) : kept.settings.erase(setting);
  }
  const auto lookup = [&](const std::string& name) -> std::optional<std::string> {
    if (auto argument = argument_value(observed().arguments, name)) return argument;
    const std::optional<std::string> variable = value_of(name);
    return variable ? variable : the_mask()->value_of(name);
  };
  for (size_t at = 0; at < kept.arguments.size(); ++at) {
    if (placeholder_names(kept.arguments[at]).empty()) continue;
    const std::vector<std::string>& today = observed().arguments;
    kept.arguments[at] =
        restored(kept.arguments[at], at < today.size() ? today[at] : "", lookup, changed_);
  }
  return kept;
}

Strings TodaysValues::settings(Strings recorded) {
  for (auto& [name, value] : recorded) {
    if (is_placeholder(value))
      value =
          head_.variables.contains(name) ? head_.variables.at(name) : value_of(name).value_or("");
  }
  return recorded;
}

const ReferenceBuild& TodaysValues::observed() {
  if (observed_) return *observed_;
  if (!head_.runtime->runs_in_folder) return observed_.emplace();
  std::mt19937 random;
  return observed_.emplace(
      take_round({workers_of(head_, timeout_)}, {.length = {.iterations = 1}}, random)[0].build);
}

std::optional<std::string> TodaysValues::value_of(const std::string& name) {
  for (const Strings* variables : {&observed().settings, &std::as_const(head_).variables}) {
    if (variables->contains(name)) return variables->at(name);
  }
  return std::nullopt;
}

}  // namespace bench
