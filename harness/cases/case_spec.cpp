#include "harness/cases/case_spec.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/parsing.hpp"
#include "base/spelling.hpp"
#include "harness/system/machine.hpp"
#include "networks/catalog.hpp"
#include "networks/import/model.hpp"
#include "ops/benchdnn/descriptor.hpp"
#include "ops/kernel.hpp"
#include "reports/wording.hpp"

namespace bench {
namespace {

Property any_text(std::string_view option, const std::string& text) {
  if (text.empty()) fail("--{} needs a value.", option);
  return text;
}

Property positive_count(std::string_view option, const std::string& text) {
  return parse_integer(option, text, 1, 1'000'000);
}

Property thread_count(std::string_view option, const std::string& text) {
  if (text == "all") return text;
  if (!text.empty() && text[0] > '9')
    fail("--{} must be a number or 'all', not '{}'.", option, text);
  return positive_count(option, text);
}

Property count_from_zero(std::string_view option, const std::string& text) {
  return parse_integer(option, text, 0, 1'000'000);
}

Property data_type(std::string_view /*option*/, const std::string& text) {
  return std::string(find_named(kPrecisions, text, "data type").name);
}

Property fraction(std::string_view option, const std::string& text) {
  return fmt::format("{}", parse_number(option, text, 1e-4, 1));
}

Property on_or_off(std::string_view option, const std::string& text) {
  if (text != "true" && text != "false") fail("'{}' is true or false, not '{}'.", option, text);
  return text == "true";
}

// "1,3,224,224" and "[1, 3, 224, 224]" are one shape, and have the id of "1x3x224x224".
Property shapes(std::string_view /*option*/, const std::string& text) {
  std::string usual;
  bool is_list = false;
  for (const std::string& item : split(text, ',')) {
    const size_t value = item.rfind('=') + 1;
    std::string extents = item.substr(value);
    std::erase_if(extents, [](char letter) {
      return std::string_view("[]() ").find(letter) != std::string_view::npos;
    });
    const bool is_number = extents.find('x') == std::string::npos;
    if (!usual.empty()) usual += is_list && is_number && value == 0 ? 'x' : ',';
    usual += item.substr(0, value) + extents;
    is_list = is_number;
  }
  parse_input_shapes(usual);
  return usual;
}

// A comma begins another pair only where a name and "=" follow it.
Strings pairs_in(std::string_view option, const std::string& text) {
  Strings pairs;
  std::string* last = nullptr;
  for (const std::string& item : text.empty() ? std::vector<std::string>() : split(text, ',')) {
    const size_t equals = item.find('=');
    if (equals == 0 || (equals == std::string::npos && last == nullptr))
      fail("--{} takes NAME=VALUE, not '{}'.", option, text);
    if (equals == std::string::npos) {
      *last += ',' + item;
    } else {
      last = &(pairs[item.substr(0, equals)] = item.substr(equals + 1));
    }
  }
  return pairs;
}

// Sorted, so that their order is no part of a case's id.
std::string pairs_text(const Strings& pairs) {
  std::string text;
  for (const auto& [name, value] : pairs)
    text += fmt::format("{}{}={}", text.empty() ? "" : ",", name, value);
  return text;
}

Property named_values(std::string_view option, const std::string& text) {
  return pairs_text(pairs_in(option, text));
}

// A file's place is no part of a case.
CaseSpec without_folders(CaseSpec spec) {
  for (const char* option : {"model", "runtime-option", "input"})
    spec.change_paths(option,
                      [](const std::string& path) { return Path(path).filename().string(); });
  return spec;
}

}  // namespace

const std::vector<CaseOption>& case_options() {
  using std::string;
  static const std::vector<CaseOption> kOptions = {
      {"net", "NAME", "see `bench list`", string(), any_text, true, false},
      {"model", "FILE", "", string(), any_text, false, false},
      {"cmd", "CMD", "", string(), any_text, false, false},
      {"problem", "DESC,...", "one layer", string(), any_text, true, false},
      {"shape", "[INPUT=]1x3x224x224,...", "", string(), shapes},
      {"name", "NAME", "", string(), any_text, false, false},
      {"backend", "onednn|eigen|onnxruntime", "", string("onednn"), any_text, true},
      {"runtime", "PATH", "", string(), any_text, false, false},
      {"runtime-option", "K=V", "", string(), named_values, false, true, true},
      {"input", "NAME=VALUE|FILE", "", string(), named_values, false, true, true},
      {"dir", "DIR", "", string(), any_text, false, false},
      {"build", "CMD", "", string(), any_text, false, false},
      {"batch", "N", "1", int64_t{1}, positive_count, true},
      {"threads", "N|all", "1", int64_t{1}, thread_count, true},
      {"dtype", "f32|bf16|int8", "", string("f32"), data_type, true},
      {"sequence", "N", "128", int64_t{128}, positive_count, true},
      {"density", "X", "0.01", string("0.01"), fraction, true},
      {"fuse", "", "", false, on_or_off, true},
      {"stock-kernels", "", "", false, on_or_off, true},
      {"train", "", "", false, on_or_off, true},
      {"swap-weights", "", "", false, on_or_off, true},
      {"lookahead", "N", "1", int64_t{1}, count_from_zero, true},
  };
  return kOptions;
}

CaseSpec CaseSpec::from_request(const Properties& request) {
  CaseSpec spec;
  for (const auto& [option, value] : request) spec.set(option, property_text(value));
  return spec;
}

void CaseSpec::set(std::string_view option, const std::string& text) {
  const CaseOption& known = find_named(case_options(), option, "case option");
  // Pairs add to those that are there.
  const std::string earlier =
      known.is_pairs && has(std::string(option)) ? this->text(option) + "," : "";
  known.parse(option, text);
  given_[std::string(option)] = known.parse(option, earlier + text);
  const std::array<std::string, 4> targets = {"net", "model", "cmd", "problem"};
  for (const std::string& other : targets) {
    if (other != option && std::ranges::count(targets, option) > 0) given_.erase(other);
  }
}

Strings CaseSpec::pairs(std::string_view option) const { return pairs_in(option, text(option)); }

Runtime CaseSpec::runtime() const {
  if (has("cmd")) return Runtime::program;
  return text("backend") == kOnnxRuntime ? Runtime::onnxruntime : Runtime::engine;
}

void CaseSpec::change_paths(const std::string& option,
                            const std::function<std::string(const std::string& path)>& change) {
  if (!has(option)) return;
  if (!find_named(case_options(), option, "case option").is_pairs) {
    given_[option] = change(text(option));
    return;
  }
  Strings values = pairs(option);
  for (auto& [name, value] : values) {
    const bool is_number = value == "true" || value == "false" ||
                           value.find_first_not_of("0123456789+-.eE") == std::string::npos;
    if (option == "input" && !is_number) value = change(value);
    if (option == "input" || name != kCustomOpsOption) continue;
    std::vector<std::string> paths = split(value, ':');
    std::ranges::transform(paths, paths.begin(), change);
    value = fmt::format("{}", fmt::join(paths, ":"));
  }
  given_[option] = pairs_text(values);
}

Property CaseSpec::value(std::string_view option) const {
  const auto found = given_.find(std::string(option));
  return found != given_.end() ? found->second : fallback(option);
}

Property CaseSpec::fallback(std::string_view option) const {
  // ONNX Runtime's cases have no usual length, so any that is given counts.
  if (option == "sequence" && property_text(given_, "backend") == kOnnxRuntime) return int64_t{0};
  static const std::vector<NetworkEntry> kNetworks = built_in_networks();
  if (option == "batch") {
    // A shape or a problem has a batch of its own, so any that is given beside it counts.
    if (given_.contains("shape") || given_.contains("problem")) return int64_t{0};
    const auto network =
        std::ranges::find(kNetworks, property_text(given_, "net"), &NetworkEntry::name);
    if (network != kNetworks.end()) return network->default_batch;
  }
  return find_named(case_options(), option, "case option").fallback;
}

Properties CaseSpec::request() const {
  Properties chosen = given_;
  std::erase_if(chosen, [&](const auto& entry) { return !has(entry.first); });
  return chosen;
}

int CaseSpec::threads() const {
  return text("threads") == "all" ? this_machine().cores : static_cast<int>(number("threads"));
}

std::string CaseSpec::id() const {
  std::string id = text(has("name") ? "name" : "net");
  if (id.empty())
    id = has("problem") ? unnamed_problem(text("problem")) : Path(text("model")).stem().string();
  for (const CaseOption& option : case_options()) {
    if (!option.is_in_id || value(option.name) == fallback(option.name)) continue;
    id += fmt::format(",{}", option.name);
    if (!option.placeholder.empty())
      id += "=" + (option.is_pairs ? without_folders(*this).text(option.name) : text(option.name));
  }
  return id;
}

Properties CaseSpec::config() const {
  Properties config = without_folders(*this).request();
  for (const char* option : {"runtime", "dir", "build"}) config.erase(option);
  for (const char* option : {"backend", "dtype"}) config[option] = value(option);
  for (const char* option : {"sequence", "density", "lookahead"}) {
    if (was_given(option)) config[option] = value(option);
  }
  config["batch"] = std::max<int64_t>(number("batch"), 1);

  config["fuse"] = flag("fuse");
  config["threads"] = int64_t{threads()};
  return config;
}

std::vector<std::string> CaseSpec::arguments() const {
  std::vector<std::string> words;
  for (const CaseOption& option : case_options()) {
    if (value(option.name) == fallback(option.name)) continue;
    words.push_back(fmt::format("--{}", option.name));
    if (option.placeholder.empty()) continue;
    if (text(option.name).starts_with('-')) {
      words.back() += '=' + text(option.name);
    } else {
      words.push_back(text(option.name));
    }
  }
  return words;
}

std::string CaseSpec::flags() const { return shell_line(arguments()); }

std::vector<CaseSpec> expand_sweeps(const Strings& texts, const CaseSpec& start) {
  constexpr size_t kMostCases = 10'000;
  if (texts.contains("net") && texts.contains("model")) fail("give --net or --model, not both.");
  if (texts.contains("cmd") && (texts.contains("net") || texts.contains("model")))
    fail("--cmd runs your own program, so it does not go with --net or --model.");
  if (texts.contains("problem") &&
      (texts.contains("net") || texts.contains("model") || texts.contains("cmd")))
    fail("--problem is a case of its own, so it does not go with --net, --model or --cmd.");
  std::vector<CaseSpec> cases = {start};
  for (const CaseOption& option : case_options()) {
    const auto given = texts.find(std::string(option.name));
    if (given == texts.end()) continue;
    std::vector<CaseSpec> swept;
    std::set<Properties> requests;
    for (CaseSpec& spec : cases) {
      for (const std::string& text :
           option.sweeps ? split(given->second, ',') : std::vector{given->second}) {
        spec.set(option.name, text);
        if (requests.insert(spec.request()).second) swept.push_back(spec);
        if (swept.size() > kMostCases) fail("the lists make more than {} cases.", kMostCases);
      }
    }
    cases = std::move(swept);
  }
  return cases;
}

}  // namespace bench
