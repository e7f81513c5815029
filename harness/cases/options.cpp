#include "harness/cases/options.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/parsing.hpp"
#include "networks/import/model.hpp"
#include "ops/kernel.hpp"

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

Property requests_in_flight(std::string_view option, const std::string& text) {
  return parse_integer(option, text, 1, 1024);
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

Property input_values(std::string_view option, const std::string& text) {
  return named_values(option, text.empty() || text.find('=') != std::string::npos
                                  ? text
                                  : fmt::format("{}={}", kFirstInput, text));
}

std::string one_path(const std::string& text, const PathChange& change) { return change(text); }

std::string model_paths(const std::string& text, const PathChange& change) {
  std::vector<std::string> paths = case_option("model").items_in(text);
  std::ranges::transform(paths, paths.begin(), change);
  return fmt::format("{}", fmt::join(paths, ","));
}

std::string input_paths(const std::string& text, const PathChange& change) {
  Strings values = pairs_in("input", property_text(input_values("input", text)));
  for (auto& [name, value] : values) {
    const bool is_number = value == "true" || value == "false" ||
                           value.find_first_not_of("0123456789+-.eE") == std::string::npos;
    if (!is_number) value = change(value);
  }
  return pairs_text(values);
}

std::string library_paths(const std::string& text, const PathChange& change) {
  Strings values = pairs_in("runtime-option", text);
  if (values.contains(kCustomOpsOption)) {
    std::vector<std::string> paths = split(values[kCustomOpsOption], ':');
    std::ranges::transform(paths, paths.begin(), change);
    values[kCustomOpsOption] = fmt::format("{}", fmt::join(paths, ":"));
  }
  return pairs_text(values);
}

}  // namespace

std::vector<std::string> CaseOption::items_in(const std::string& text) const {
  if (!sweeps) return {text};
  if (with_paths == nullptr) return split(text, ',');
  std::vector<std::string> paths;
  for (const std::string& part : split(text, ',')) {
    if (paths.empty() || is_model_name(paths.back())) {
      paths.push_back(part);
    } else {
      paths.back() += ',' + part;
    }
  }
  return paths;
}

// Ids list their options in this order.
const std::vector<CaseOption>& case_options() {
  using enum OptionRole;
  using std::string;
  static const std::vector<CaseOption> kOptions = {
      {.name = "net",
       .placeholder = "NAME",
       .help = "Run a built-in network; `bench list` names them.",
       .role = workload,
       .fallback = string(),
       .parse = any_text,
       .sweeps = true,
       .is_subject = true},
      {.name = "model",
       .placeholder = "FILE",
       .help = "Run a model file, such as an ONNX or a GGUF one.",
       .role = implementation,
       .fallback = string(),
       .parse = any_text,
       .sweeps = true,
       .is_subject = true,
       .with_paths = model_paths},
      {.name = "cmd",
       .placeholder = "CMD",
       .help = "Run your own program, or any command. It needs a --name.",
       .role = implementation,
       .fallback = string(),
       .parse = any_text,
       .is_subject = true},
      {.name = "problem",
       .placeholder = "DESC,...",
       .help = "Run one layer, written as for oneDNN's benchdnn.",
       .role = workload,
       .fallback = string(),
       .parse = any_text,
       .sweeps = true,
       .is_subject = true},
      {.name = "shape",
       .placeholder = "[INPUT=]1x3x224x224,...",
       .help = "Give a model's inputs their shapes.",
       .role = workload,
       .fallback = string(),
       .parse = shapes},
      {.name = "name",
       .placeholder = "NAME",
       .help = "Name the case. Its baseline is stored under the name.",
       .role = name,
       .fallback = string(),
       .parse = any_text},
      {.name = "backend",
       .placeholder = "NAME",
       .help = "Choose what runs the network (onednn, or llama.cpp for a GGUF file).",
       .role = implementation,
       .fallback = string("onednn"),
       .parse = any_text,
       .sweeps = true},
      {.name = "runtime",
       .placeholder = "PATH",
       .help = "Use this library, install prefix, build folder or Python program.",
       .role = implementation,
       .fallback = string(),
       .parse = any_text,
       .is_location = true,
       .with_paths = one_path,
       .takes_python = true},
      {.name = "runtime-option",
       .placeholder = "K=V",
       .help = "Set one of the runtime's own options. It may be repeated.",
       .role = implementation,
       .fallback = string(),
       .parse = named_values,
       .is_pairs = true,
       .with_paths = library_paths},
      {.name = "input",
       .placeholder = "[NAME=]VALUE|FILE|DIR",
       .help = "Fill a model's input with a number, from a file, or from a folder of samples.",
       .role = workload,
       .fallback = string(),
       .parse = input_values,
       .is_pairs = true,
       .with_paths = input_paths},
      {.name = "dir",
       .placeholder = "DIR",
       .help = "Run the command in this folder.",
       .role = implementation,
       .fallback = string(),
       .parse = any_text,
       .is_location = true,
       .with_paths = one_path},
      {.name = "build",
       .placeholder = "CMD",
       .help = "Set up a checkout of the baseline's commit with this command.",
       .role = implementation,
       .fallback = string(),
       .parse = any_text,
       .is_location = true},
      {.name = "batch",
       .placeholder = "N",
       .help = "Put so many samples in an iteration (1).",
       .role = workload,
       .fallback = int64_t{1},
       .parse = positive_count,
       .sweeps = true},
      {.name = "threads",
       .placeholder = "N|all",
       .help = "Work with so many threads (1).",
       .role = implementation,
       .fallback = int64_t{1},
       .parse = thread_count,
       .sweeps = true},
      {.name = "dtype",
       .placeholder = "f32|bf16|int8",
       .help = "Compute in this precision (f32).",
       .role = implementation,
       .fallback = string("f32"),
       .parse = data_type,
       .sweeps = true},
      {.name = "sequence",
       .placeholder = "N",
       .help =
           "Give a language model so many tokens (128); on llama.cpp they are in its cache (0).",
       .role = workload,
       .fallback = int64_t{128},
       .parse = count_from_zero,
       .sweeps = true},
      {.name = "prompt",
       .placeholder = "N",
       .help = "Read a prompt of so many tokens (128).",
       .role = workload,
       .fallback = int64_t{128},
       .parse = positive_count,
       .sweeps = true},
      {.name = "generate",
       .placeholder = "N",
       .help = "Then make so many tokens (16).",
       .role = workload,
       .fallback = int64_t{16},
       .parse = count_from_zero,
       .sweeps = true},
      {.name = "density",
       .placeholder = "X",
       .help = "Give a sparse network data of this density (0.01).",
       .role = workload,
       .fallback = string("0.01"),
       .parse = fraction,
       .sweeps = true},
      {.name = "fuse",
       .placeholder = "",
       .help = "Merge neighbouring layers, as an inference runtime would.",
       .role = implementation,
       .fallback = false,
       .parse = on_or_off,
       .sweeps = true},
      {.name = "stock-kernels",
       .placeholder = "",
       .help = "With --fuse, use only the backend's own kernels.",
       .role = implementation,
       .fallback = false,
       .parse = on_or_off,
       .sweeps = true},
      {.name = "train",
       .placeholder = "",
       .help = "Add the backward pass and the update of the weights.",
       .role = workload,
       .fallback = false,
       .parse = on_or_off,
       .sweeps = true},
      {.name = "swap-weights",
       .placeholder = "",
       .help = "Load each layer's weights only while it needs them.",
       .role = implementation,
       .fallback = false,
       .parse = on_or_off,
       .sweeps = true},
      {.name = "lookahead",
       .placeholder = "N",
       .help = "With --swap-weights, load so many layers ahead (1).",
       .role = implementation,
       .fallback = int64_t{1},
       .parse = count_from_zero,
       .sweeps = true},
      {.name = "concurrency",
       .placeholder = "N",
       .help = "Keep so many requests in flight, and judge the throughput too (1).",
       .role = workload,
       .fallback = int64_t{1},
       .parse = requests_in_flight,
       .sweeps = true}};
  return kOptions;
}

const CaseOption& case_option(std::string_view name) {
  return find_named(case_options(), name, "case option");
}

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

void change_paths(
    Strings& texts,
    const std::function<std::string(const CaseOption&, const std::string& path)>& change) {
  for (auto& [name, text] : texts) {
    const CaseOption& option = case_option(name);
    if (option.with_paths != nullptr)
      text = option.with_paths(text, [&](const std::string& path) { return change(option, path); });
  }
}

}  // namespace bench
