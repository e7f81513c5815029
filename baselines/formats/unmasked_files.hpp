#pragma once

#include <set>
#include <string>

#include "base/mask.hpp"
#include "baselines/formats/format.hpp"

namespace bench {

// The migration for documents without the key kMaskedKey, which hold variables' values, commands
// and programs' output as they came.
class UnmaskedFiles {
 public:
  // Notes the values that a document holds, so that they are masked in all the later ones too.
  void learn(const Json& document);

  // The same, and then masks the document and marks it so. Returns whether it held anything to
  // mask.
  bool mask(Json& document);

  // Of the variables whose values were taken out.
  const std::set<std::string>& names() const { return names_; }
  // Whether what a failing command printed was taken out.
  bool has_dropped_output() const { return has_dropped_output_; }

 private:
  void learn_text(std::string_view key, const std::string& text);
  std::string masked_text(std::string_view key, std::string text);
  std::string kept_value(const std::string& name, const std::string& value);
  // Returns whether it changed any.
  bool mask_arguments(Json& manifest);

  Mask mask_ = *the_mask();
  std::set<std::string> names_;
  bool has_dropped_output_ = false;
};

}  // namespace bench
