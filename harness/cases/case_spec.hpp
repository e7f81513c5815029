#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "baselines/model/result.hpp"

namespace bench {

// One of the options that make a case. The table drives flags, help, ids and the workers' requests.
struct CaseOption {
  std::string_view name;
  // For the help; empty for a switch.
  std::string_view placeholder;
  // The default, or a few words.
  std::string_view help;
  Property fallback;
  // Checks a value as the user typed it.
  Property (*parse)(std::string_view option, const std::string& text);
  // Whether a comma list makes one case of each value.
  bool sweeps = false;
  // Else it says what to run, which the name stands for, or what is under test.
  bool is_in_id = true;
  // Whether it is NAME=VALUE, and may be given for several names.
  bool is_pairs = false;
};

// The key of --runtime-option whose value is the paths of libraries, with colons between them.
inline constexpr const char* kCustomOpsOption = "custom_ops";

enum class Runtime : uint8_t { engine, onnxruntime, program };

const std::vector<CaseOption>& case_options();

// What to measure.
class CaseSpec {
 public:
  // From the options of request(). Throws on one that this release does not know.
  static CaseSpec from_request(const Properties& request);

  void set(std::string_view option, const std::string& text);

  void unset(const std::string& option) { given_.erase(option); }

  // Whether it is not at its default.
  bool has(const std::string& option) const { return value(option) != fallback(option); }

  // Whether it was set, even if to its default.
  bool was_given(const std::string& option) const { return given_.contains(option); }

  std::string text(std::string_view option) const { return property_text(value(option)); }
  int64_t number(std::string_view option) const { return std::get<int64_t>(value(option)); }
  bool flag(std::string_view option) const { return std::get<bool>(value(option)); }

  Strings pairs(std::string_view option) const;
  Runtime runtime() const;

  // Replaces each path that the option holds, if it is set.
  void change_paths(const std::string& option,
                    const std::function<std::string(const std::string& path)>& change);

  // With "all" resolved for this machine.
  int threads() const;

  // The name, then the options that are not at their default: "resnet,batch=8".
  std::string id() const;

  // The options that are not at their default, so that an older worker refuses only what matters.
  Properties request() const;

  // For results: the request, and the values that sweeps vary even where they are the default.
  Properties config() const;

  // The flags that name this case: as words, and quoted for a shell.
  std::vector<std::string> arguments() const;
  std::string flags() const;

 private:
  Property value(std::string_view option) const;
  Property fallback(std::string_view option) const;

  Properties given_;
};

// One case per combination of the comma lists among `texts`, which are values by option name.
std::vector<CaseSpec> expand_sweeps(const Strings& texts, const CaseSpec& start = {});

}  // namespace bench
