#include "harness/system/command_variables.hpp"

#include <unistd.h>

#include <algorithm>
#include <map>

#include "base/mask.hpp"

namespace bench {
namespace {

// Empty for what is no script or small program, such as a model or a system's interpreter.
std::string content_of(const Path& file) {
  constexpr uintmax_t kLargestScript = uintmax_t{1} << 20;
  constexpr uintmax_t kLargestProgram = uintmax_t{64} << 20;
  std::error_code ignored;
  if (!is_regular_file(file, ignored) || ::access(file.c_str(), R_OK) != 0) return {};
  const bool is_program = ::access(file.c_str(), X_OK) == 0;
  if (is_program && is_symlink(file, ignored)) return {};
  return file_size(file, ignored) <= (is_program ? kLargestProgram : kLargestScript)
             ? read_file(file)
             : "";
}

bool is_binary(const std::string& content) { return content.find('\0') != std::string::npos; }

// The files that shell text names, and those that its scripts name in turn, by their paths.
void add_named_files(const std::string& text, const Path& folder,
                     std::map<Path, std::string>& files) {
  constexpr size_t kMostFiles = 32;
  for (const ShellWord& word : shell_words_in(text)) {
    const Path file = (folder / word.text).lexically_normal();
    if (files.contains(file) || files.size() == kMostFiles) continue;
    if (const std::string content = content_of(file); !content.empty()) {
      files[file] = content;
      if (!is_binary(content) && (!file.has_extension() || file.string().ends_with("sh")))
        add_named_files(content, folder, files);
    } else if (word.begins_with_quote && word.text.size() < text.size()) {
      add_named_files(word.text, folder, files);
    }
  }
}

std::map<Path, std::string> named_files(const std::string& command, const Path& folder) {
  std::map<Path, std::string> files;
  add_named_files(command, folder, files);
  return files;
}

}  // namespace

void add_to_mask(const std::string& command, const Path& folder) {
  // The caller's own shell may have loaded it.
  the_mask()->add_file(content_of(folder / ".env"), Mask::Owner::caller);
  the_mask()->add_command(command);
  for (const auto& [file, content] : named_files(command, folder)) {
    if (!is_binary(content)) the_mask()->add_file(content, Mask::Owner::program);
  }
}

std::set<std::string> variables_named_by(const std::string& command, const Path& folder,
                                         const Strings& variables) {
  std::set<std::string_view> candidates;
  for (const auto& [name, value] : variables) {
    // Each side has search paths of its own.
    if (!is_standard_variable(name) && name != "PYTHONPATH" && !name.starts_with("LD_") &&
        !name.starts_with("BENCH_"))
      candidates.insert(name);
  }
  std::set<std::string> names;
  const auto search = [&](const std::string& text) {
    // Machine code spells short names by chance.
    const ptrdiff_t shortest = is_binary(text) ? 5 : 1;
    for (auto end = text.begin(); end != text.end();) {
      const auto start = std::find_if(end, text.end(), is_name_character);
      end = std::find_if_not(start, text.end(), is_name_character);
      if (end - start >= shortest && candidates.contains({start, end})) names.emplace(start, end);
    }
  };
  search(command);
  for (const auto& [file, content] : named_files(command, folder)) search(content);
  return names;
}

}  // namespace bench
