#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "base/files.hpp"
#include "base/variables.hpp"

namespace bench {

// Tells the mask what a shell command sets: by itself, in the scripts that it names, in the files
// that those load, and in the folder's .env file. A process that fails early shows us no more.
void add_to_mask(const std::string& command, const Path& folder);

// Those of the variables whose names the command, or a script, module or program that it leads to,
// spells out. It is all that can be known of a program that does not say what it read.
std::set<std::string> variables_named_by(const std::string& command, const Path& folder,
                                         const Strings& variables);

// The same for a program's source files. Every round reports them again, and each is searched once.
class SourceSearch {
 public:
  std::set<std::string> variables_named_in(const std::vector<std::string>& files,
                                           const Strings& variables);

 private:
  std::mutex mutex_;
  std::map<std::string, std::set<std::string>> names_by_file_;
};

}  // namespace bench
