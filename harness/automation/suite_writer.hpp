#pragma once

#include "base/files.hpp"
#include "harness/automation/trial.hpp"

namespace bench {

// One entry of a new suite, and how each of its cases ran.
struct TriedEntry {
  // Paths are relative to the current folder.
  Strings case_options{};
  std::vector<Trial> trials{};
};

// The text of a suite for a person to edit, which is to be saved as `file`. `build` may be empty.
std::string suite_text(const std::vector<TriedEntry>& entries, const std::string& build,
                       const Path& file);

// The text of the suite `file` with more cases, and with its comments.
std::string suite_text_with(const std::string& text, const std::vector<TriedEntry>& entries,
                            const Path& file);

}  // namespace bench
