#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "baselines/model/result.hpp"

namespace bench {

// In a comparison both sides get one workload, and each keeps its own implementation.
enum class OptionRole : uint8_t { name, workload, implementation };

using PathChange = std::function<std::string(const std::string& path)>;

// One of the options that make a case. The table drives flags, suites, the help, ids and the
// workers' requests.
struct CaseOption {
  std::string_view name;
  // For the help; empty for a switch.
  std::string_view placeholder;
  // One sentence.
  std::string_view help;
  OptionRole role;
  Property fallback;
  // Checks a value as the user typed it.
  Property (*parse)(std::string_view option, const std::string& text);
  // Whether a comma list makes one case of each value.
  bool sweeps = false;
  // Whether it says what to run. A case has one such option.
  bool is_subject = false;
  // Whether it says where something is or how it is made, and so is no part of the case's id or of
  // its results.
  bool is_location = false;
  // Whether it is NAME=VALUE, and may be given for several names.
  bool is_pairs = false;
  // Returns a value with each of its paths changed. Null if it holds none.
  std::string (*with_paths)(const std::string& text, const PathChange& change) = nullptr;
  // Whether it may also name a Python program on the PATH.
  bool takes_python = false;

  // The values of a list. Among paths, only a comma after the ending of a model file separates two.
  std::vector<std::string> items_in(const std::string& text) const;

  bool is_in_id() const { return role != OptionRole::name && !is_subject && !is_location; }
};

const std::vector<CaseOption>& case_options();

// Throws, with a spelling hint, if there is none.
const CaseOption& case_option(std::string_view name);

// The defaults that a --backend has in place of the table's. The table of runtimes defines it.
const Properties& backend_defaults(const std::string& backend);

// The --backend that a model file has by its name; empty for the table's. That table defines it
// too.
std::string_view backend_for(const std::string& model);
bool is_model_name(const std::string& name);

// The key of --runtime-option whose value is the paths of libraries, with colons between them.
inline constexpr const char* kCustomOpsOption = "custom_ops";

// What --input has in place of a name if it was given only a path.
inline constexpr const char* kFirstInput = "*";

// From "a=1,b=2". A comma begins another pair only where a name and "=" follow it.
Strings pairs_in(std::string_view option, const std::string& text);

// Replaces each path among these values of options, which are by name.
void change_paths(
    Strings& texts,
    const std::function<std::string(const CaseOption&, const std::string& path)>& change);

}  // namespace bench
