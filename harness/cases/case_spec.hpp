#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.hpp"
#include "harness/cases/options.hpp"

namespace bench {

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

  // Whether what it runs is in the user's files, as a model or a program is.
  bool has_files() const { return has("model") || has("cmd"); }

  // Replaces each path that its options hold.
  void change_paths(
      const std::function<std::string(const CaseOption&, const std::string& path)>& change);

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

// Its stem. Files of one stem, as in a/model.onnx and b/model.onnx, are told apart by their
// folders.
std::string name_of_model(const Path& model, const std::vector<std::string>& all);

// An id begins with its case's name.
inline std::string name_in(const std::string& id) { return id.substr(0, id.find(',')); }

// One case per combination of the comma lists among `texts`, which are values by option name.
std::vector<CaseSpec> expand_sweeps(const Strings& texts, const CaseSpec& start = {});

}  // namespace bench
