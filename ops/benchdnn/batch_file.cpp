#include "ops/benchdnn/batch_file.hpp"

#include <algorithm>
#include <sstream>

#include "base/error.hpp"
#include "base/parsing.hpp"
#include "base/text_input.hpp"
#include "ops/benchdnn/descriptor.hpp"
#include "ops/benchdnn/options.hpp"

namespace bench {
namespace {

// A word that begins with # starts a comment, and a backslash joins the words on either side
// of it.
std::vector<std::string> words_in(const Path& path) {
  std::string content = read_text_file(path);
  std::ranges::replace(content, '\r', '\n');
  std::istringstream text(content);
  std::vector<std::string> words;
  std::string start;
  for (std::string word; text >> word;) {
    if (word.starts_with('#')) {
      std::getline(text, word);
    } else if (word == "\\" && start.empty() && !words.empty()) {
      start = words.back();
      words.pop_back();
    } else if (word.ends_with('\\')) {
      start += word.substr(0, word.size() - 1);
    } else {
      words.push_back(std::exchange(start, "") + word);
    }
  }
  return words;
}

// Empty for types that the engine lacks.
std::string precision_named(const std::string& types) {
  if (types.starts_with("u8") || types.starts_with("s8")) return "int8";
  if (types.starts_with("bf16")) return "bf16";
  return types == "f32" || types == "f32:f32:f32" ? "f32" : "";
}

// Each has a folder of its name among benchdnn's inputs.
bool is_driver(const std::string& name) {
  const Names others = {"binary",    "bnorm",   "brgemm",     "concat", "eltwise",
                        "gnorm",     "graph",   "lnorm",      "lrn",    "prelu",
                        "reduction", "reorder", "resampling", "rnn",    "sdpa",
                        "shuffle",   "softmax", "sum",        "zeropad"};
  return std::ranges::count(others, name) + std::ranges::count(problem_kinds(), name) > 0;
}

// Many files state no driver, but their folder does, or their name, as in "test_matmul_ci".
std::string driver_of(const Path& path) {
  const Path folder = absolute(path).lexically_normal().parent_path();
  if (is_driver(folder.filename())) return folder.filename();
  const Names words = split(path.filename().string(), '_');
  return words.size() > 1 && (words[0] == "test" || words[0] == "harness") && is_driver(words[1])
             ? words[1]
             : "";
}

class BatchReader {
 public:
  explicit BatchReader(const Path& path) : driver_(driver_of(path)) { read(path, 0); }

  BatchFile file;

 private:
  // As benchdnn does: in the current folder, beside each file that was read so far, and in the
  // driver's folder of the inputs.
  Path locate(const std::string& name) const {
    std::vector<Path> places = {""};
    places.insert(places.end(), folders_.begin(), folders_.end());
    places.insert(places.end(), {folders_[0] / ".." / driver_, folders_[0] / "inputs" / driver_,
                                 folders_[0] / "../.."});
    for (const Path& place : places) {
      if (is_regular_file(place / name)) return place / name;
    }
    fail(
        "the batch file includes '{}', which is neither here nor in '{}'. Copy it from benchdnn's "
        "inputs.",
        name, absolute(folders_[0] / ".").parent_path().string());
  }

  void read(const Path& path, int depth) {
    constexpr int kDeepest = 16;
    if (depth > kDeepest) fail("'{}' includes itself.", path.string());
    if (std::ranges::count(folders_, path.parent_path()) == 0)
      folders_.push_back(path.parent_path());
    for (const std::string& word : words_in(path)) {
      const size_t equals = word.find('=');
      if (!word.starts_with("--")) {
        add(word);
      } else if (word.starts_with("--batch=")) {
        read(locate(word.substr(equals + 1)), depth + 1);
      } else if (equals != std::string::npos) {
        // Both have had another spelling.
        const std::string name = word.substr(0, equals);
        options_[name == "--cfg" ? "--dt" : (name == "--bia_dt" ? "--bia-dt" : name)] =
            word.substr(equals + 1);
      } else if (word == "--reset") {
        options_.clear();
      } else {
        driver_ = word.substr(2);
      }
    }
  }

  // An option's list, of which benchdnn runs each.
  std::vector<std::string> values(const std::string& option, const std::string& fallback) const {
    const auto found = options_.find(option);
    return split(found == options_.end() || found->second.empty() ? fallback : found->second, ',');
  }

  std::vector<std::string> kinds() const {
    if (driver_ != "pool") return {driver_};
    const std::map<std::string, std::string> names = {{"max", "pool"},
                                                      {"pooling_max", "pool"},
                                                      {"pooling_avg_exclude_padding", "avg_np"},
                                                      {"pooling_avg_include_padding", "avg_p"}};
    std::vector<std::string> all = values("--alg", "max");
    for (std::string& name : all) {
      for (char& letter : name)
        letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
      if (names.contains(name)) name = names.at(name);
    }
    return all;
  }

  void add(const std::string& descriptor) {
    if (!driver_.empty() && std::ranges::count(problem_kinds(), driver_) == 0) {
      ++file.left_out["the driver --" + driver_];
      return;
    }
    const std::string problem = unnamed_problem(descriptor);
    const Names& stated = options_of_kind(
        driver_.empty() && problem.find('x') != std::string::npos ? "matmul" : driver_);
    const Names followed = {"--dir", "--mb", "--dt", "--allow-enum-tags-only",
                            driver_ == "pool" ? "--alg" : ""};
    for (const std::string& direction : values("--dir", "FWD_I")) {
      if (!direction.starts_with("FWD")) {
        ++file.left_out["--dir=" + direction];
        continue;
      }
      for (const auto& [option, value] : options_) {
        if (!value.empty() &&
            std::ranges::count(followed, option) + std::ranges::count(stated, option) == 0)
          file.ignored.insert(option);
      }
      for (const std::string& kind : kinds())
        add_types((kind.empty() ? "" : kind + ":") + problem, stated, direction == "FWD_B");
    }
  }

  void add_types(const std::string& problem, const Names& stated, bool has_bias) {
    for (const std::string& types : values("--dt", "")) {
      if (!types.empty() && (stated.empty() ? precision_named(types) : types_text(types)).empty()) {
        ++file.left_out["the types " + types];
      } else if (stated.empty()) {
        add_batches(problem, precision_named(types));
      } else {
        const bool is_plain = types.empty() || types_text(types) == "f32";
        add_options(is_plain ? problem : problem + " --dt=" + types_text(types),
                    std::span(stated).subspan(1), has_bias);
      }
    }
  }

  // Each combination of their values. One that is benchdnn's default is left out of the name.
  void add_options(const std::string& problem, std::span<const std::string> options,
                   bool has_bias) {
    if (options.empty()) {
      add_batches(problem, "");
      return;
    }
    const std::string& option = options[0];
    for (const std::string& value : values(option, option == "--bia-dt" && has_bias ? "f32" : "")) {
      const bool is_default = value.empty() || value == "any" || value == "undef" ||
                              (option == "--tag" && value == "abx") ||
                              (option == "--bia_mask" &&
                               (value == "2" || problem.find("--bia-dt") == std::string::npos));
      add_options(is_default ? problem : fmt::format("{} {}={}", problem, option, value),
                  options.subspan(1), has_bias);
    }
  }

  void add_batches(const std::string& descriptor, const std::string& precision) {
    constexpr size_t kMostProblems = 200'000;
    for (const std::string& batch : values("--mb", "0")) {
      const BatchProblem problem{descriptor, parse_integer("mb", batch, 0, 1'000'000), precision};
      if (seen_.insert({descriptor, problem.batch, precision.empty() ? "f32" : precision}).second)
        file.problems.push_back(problem);
    }
    if (file.problems.size() > kMostProblems)
      fail("the batch file has more than {} problems. Split it.", kMostProblems);
  }

  std::string driver_;
  std::vector<Path> folders_;
  std::map<std::string, std::string> options_;
  std::set<BatchProblem> seen_;
};

}  // namespace

BatchFile read_batch_file(const Path& path) { return BatchReader(path).file; }

}  // namespace bench
