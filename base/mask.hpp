#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/credentials.hpp"
#include "base/variables.hpp"

namespace bench {

// Knows the values that may be secrets, and puts their variables' names in their place. All text
// from outside passes it before it is stored or shown. It always masks the credentials of
// addresses.
class Mask {
 public:
  // Who set a variable. A command that the caller typed cannot refer to one that its program sets.
  enum class Owner : uint8_t { caller, program };

  enum class Text : uint8_t {
    // What a program printed or raised.
    output,
    // A name, or a message with sentences of ours.
    message,
    // What the caller typed.
    command,
  };

  // These pass over values that cannot be secrets. An ordinary word is masked only in output,
  // unless its name is a credential's.
  void add(const std::string& name, const std::string& value, Owner owner);
  void add(const Strings& variables, Owner owner);
  void add(const TypedValues& values, Owner owner);
  void add_command(std::string_view command) { add(values_typed_in(command), Owner::caller); }

  // A copy that knows only these variables, and those that are named as credentials.
  Mask only(const std::set<std::string>& names) const;

  // For text that is shown as it is, such as a case's id. Hiding its parts elsewhere gains nothing.
  void allow(const std::string& text);

  // With $NAME for each value.
  std::string masked(std::string_view text, Text kind) const;
  // With "$NAME", quoted so that a shell makes the same words of it.
  // Where the variable is required, the shell stops if it is not set.
  std::string pasteable(std::string_view command, bool is_required = false) const;
  // With a placeholder for each value, from which a later run can restore the command.
  std::string storable(std::string_view command, Text kind = Text::command) const;

  // The parts that those replace, in order.
  std::vector<NamedPart> find(std::string_view text, Text kind) const;

  // KEY for KEY_2, which names a second value of it.
  std::string variable_of(const std::string& name) const;
  std::optional<std::string> value_of(const std::string& name) const;

 private:
  struct Secret {
    std::string name;
    std::string value;
    Owner owner;
    bool is_only_in_output;
  };

  void add_value(Secret secret);
  NamedPart longest_at(std::string_view text, size_t at, Text kind) const;

  // By the first byte of the value.
  std::multimap<char, Secret> secrets_;
  Strings values_;
  // The variable of each name that was numbered.
  Strings made_up_names_;
  std::set<std::string> allowed_;
};

// Access to the mask of this process, which knows its variables from the start. It is locked until
// the end of the expression: the_mask()->masked(text, kind).
class ProcessMask {
 public:
  Mask* operator->() const;
  Mask& operator*() const { return *operator->(); }

 private:
  static std::recursive_mutex& mutex();

  std::lock_guard<std::recursive_mutex> lock_{mutex()};
};

inline ProcessMask the_mask() { return {}; }

// It first learns the credentials that the text assigns, as the trace of a shell does.
std::string masked_output(std::string_view text);

inline std::string masked_message(std::string_view text) {
  return the_mask()->masked(text, Mask::Text::message);
}

}  // namespace bench
