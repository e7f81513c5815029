#include "harness/system/command_variables.hpp"

#include <unistd.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <utility>

#include "base/mask.hpp"
#include "base/parsing.hpp"
#include "base/shell_text.hpp"

namespace bench {
namespace {

// A text file as it is. Of a program, only the upper-case names in it, apart from short ones, which
// machine code spells by chance.
std::string read_as_text(const Path& file) {
  std::string content = read_file(file);
  if (content.find('\0') == std::string::npos) return content;
  std::string names;
  const auto is_lower = [](char letter) { return letter >= 'a'; };
  for (size_t at = 0; at < content.size();
       at = std::min(content.find('\0', at), content.size()) + 1) {
    const std::string_view name(&content[at]);
    if (name.size() >= 5 && is_variable_name(name) && std::ranges::none_of(name, is_lower))
      (names += name) += '\n';
  }
  return names;
}

// Empty for what is no script or program of the user's, such as a model or a link to an
// interpreter.
std::string content_of(const Path& file) {
  constexpr uintmax_t kLargestScript = uintmax_t{1} << 20;
  constexpr uintmax_t kLargestProgram = uintmax_t{256} << 20;
  std::error_code ignored;
  if (!is_regular_file(file, ignored) || ::access(file.c_str(), R_OK) != 0) return {};
  const uintmax_t size = file_size(file, ignored);
  if (size <= kLargestScript) return read_as_text(file);
  if (size > kLargestProgram || ::access(file.c_str(), X_OK) != 0 || is_symlink(file, ignored))
    return {};
  // A gate asks several times.
  static std::map<std::pair<Path, std::filesystem::file_time_type>, std::string> known;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  const auto [entry, is_new] = known.try_emplace({file, last_write_time(file)});
  if (is_new) entry->second = read_as_text(file);
  return entry->second;
}

// The files that a command leads to, by their paths.
class NamedFiles {
 public:
  NamedFiles(const std::string& command, Path folder) : folder_(std::move(folder)) {
    add_words(command);
  }

  const std::map<Path, std::string>& contents() const { return contents_; }

 private:
  void add_words(const std::string& text) {
    std::string before;
    for (const ShellWord& word : shell_words_in(text)) {
      if (std::exchange(before, word.text) == "-m") add_module(word.text, folder_);
      // As in $(<FILE).
      const std::string name = word.text.substr(word.text.starts_with('<') ? 1 : 0);
      if (!add(folder_ / name) && word.begins_with_quote && word.text.size() < text.size())
        add_words(word.text);
    }
  }

  // "from a import b" may mean a.py, a/__init__.py and a/b.py.
  void add_imports(const std::string& source, const Path& file) {
    for (const std::string& line : split(source, '\n')) {
      const bool is_from = line.starts_with("from ");
      if (!is_from && !line.starts_with("import ")) continue;
      const std::vector<std::string> words = split(line, ' ');
      for (const Path& root : {file.parent_path(), folder_}) {
        for (const std::string& word : words) {
          const std::string name = word.substr(0, word.find(','));
          add_module(name, root);
          if (is_from && words.size() > 1) add_module(words[1] + "." + name, root);
        }
      }
    }
  }

  void add_module(const std::string& name, Path path) {
    for (const std::string_view part : name_runs(name)) add((path /= part) / "__init__.py");
    add(path / "__main__.py");
    add(path += ".py");
  }

  // Returns whether there is such a file.
  bool add(const Path& path) {
    constexpr size_t kMostFiles = 200;
    constexpr size_t kLongestShellScript = size_t{1} << 16;
    const Path file = path.lexically_normal();
    if (contents_.contains(file) || contents_.size() == kMostFiles) return true;
    const std::string content = content_of(file);
    if (content.empty()) return false;
    contents_[file] = content;
    if (file.extension() == ".py") add_imports(content, file);
    if (content.size() <= kLongestShellScript &&
        (!file.has_extension() || file.string().ends_with("sh")))
      add_words(content);
    return true;
  }

  Path folder_;
  std::map<Path, std::string> contents_;
};

void add_variables_named(const std::string& text, const Strings& variables,
                         std::set<std::string>& names) {
  for (const std::string_view run : name_runs(text)) {
    // A library of settings fills model_uri from MODEL_URI.
    const std::string name =
        run.find('_') == std::string_view::npos ? std::string(run) : in_upper_case(run);
    for (const std::string& each : {name, std::string(run)}) {
      // Each side has search paths of its own.
      if (variables.contains(each) && !is_standard_variable(each) && each != "PYTHONPATH" &&
          !each.starts_with("LD_") && !each.starts_with("BENCH_"))
        names.insert(each);
    }
  }
}

}  // namespace

void add_to_mask(const std::string& command, const Path& folder) {
  const ProcessMask mask;
  // The caller's own shell may have loaded it.
  mask->add(dot_env_entries(content_of(folder / ".env")), Mask::Owner::caller);
  mask->add_command(command);
  const NamedFiles files(command, folder);
  for (const auto& [file, content] : files.contents()) {
    if (file.extension() == ".py") continue;
    mask->add(assignments_in(content), Mask::Owner::program);
    if (file.filename().string().find("env") != std::string::npos)
      mask->add(dot_env_entries(content), Mask::Owner::program);
    // As with TOKEN=$(cat FILE).
    if (shell_words_in(content).size() == 1)
      mask->add(variable_name_for(file.filename().string()), content, Mask::Owner::program);
  }
}

std::set<std::string> variables_named_by(const std::string& command, const Path& folder,
                                         const Strings& variables) {
  std::set<std::string> names;
  add_variables_named(command, variables, names);
  const NamedFiles files(command, folder);
  for (const auto& [file, content] : files.contents())
    add_variables_named(content, variables, names);
  return names;
}

std::set<std::string> SourceSearch::variables_named_in(const std::vector<std::string>& files,
                                                       const Strings& variables) {
  const std::lock_guard lock(mutex_);
  std::set<std::string> names;
  for (const std::string& file : files) {
    const auto [entry, is_new] = names_by_file_.try_emplace(file);
    if (is_new) add_variables_named(content_of(file), variables, entry->second);
    names.insert(entry->second.begin(), entry->second.end());
  }
  std::erase_if(names, [&](const std::string& name) { return !variables.contains(name); });
  return names;
}

}  // namespace bench
