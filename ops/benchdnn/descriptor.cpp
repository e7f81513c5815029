#include "ops/benchdnn/descriptor.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include "base/error.hpp"
#include "base/parsing.hpp"
#include "base/spelling.hpp"
#include "ops/benchdnn/options.hpp"

namespace bench {
namespace {

constexpr std::string_view kAxisLetters = "dhw";

using Entries = std::map<std::string, int64_t>;

// The kind, if one is stated, and the rest without its name.
std::pair<std::string, std::string> parts_of(const std::string& descriptor) {
  const std::string first = descriptor.substr(0, descriptor.find(':'));
  const bool has_kind = first != descriptor &&
                        first.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string::npos;
  std::string rest = descriptor.substr(has_kind ? first.size() + 1 : 0);
  rest.erase(std::min(rest.find('n'), rest.size()));
  if (rest.ends_with('_')) rest.pop_back();
  return {has_kind ? first : "", rest};
}

Entries entries_of(std::string_view text) {
  std::vector<std::string> keys = {"g", "mb", "ic", "oc"};
  for (const char kind : std::string_view("iokspd")) {
    for (const char axis : kAxisLetters) keys.push_back({kind, axis});
  }
  Entries entries;
  while (!text.empty()) {
    const size_t digits = std::min(text.find_first_of("-0123456789"), text.size());
    std::string key(text.substr(0, digits));
    std::erase(key, '_');
    if (std::ranges::count(keys, key) == 0) fail_unknown("descriptor entry", key, keys);
    const auto [end, error] = std::from_chars(text.begin() + digits, text.end(), entries[key]);
    if (error != std::errc() || entries[key] < 0 || entries[key] > 1'000'000)
      fail("'{}' needs a number from 0 to 1000000.", key);
    text = {end, text.end()};
  }
  return entries;
}

// The outermost axis given sets the rank, and an axis that is left out copies the one before.
std::string axes_of(const Entries& entries) {
  std::string letters;
  for (const char letter : kAxisLetters) {
    if (entries.contains({'i', letter})) {
      letters += letter;
    } else if (!letters.empty()) {
      letters += letters.back();
    }
  }
  return letters;
}

// Without an output extent it follows from the padding, and without padding that follows from it.
void add_axis(const Entries& entries, char letter, bool is_transposed, Window& window) {
  const auto get = [&](char kind, int64_t fallback) {
    const auto found = entries.find({kind, letter});
    return found == entries.end() ? fallback : found->second;
  };
  const int64_t extent = get('i', 0);
  const int64_t size = get('k', 0);
  const int64_t stride = get('s', 1);
  if (extent < 1 || size < 1 || stride < 1)
    fail("it needs a positive i{0}, k{0} and s{0}.", letter);
  const int64_t span = ((size - 1) * (get('d', 0) + 1)) + 1;
  const int64_t pads = 2 * get('p', 0);
  const int64_t outputs = get('o', is_transposed ? ((extent - 1) * stride) + span - pads
                                                 : ((extent + pads - span) / stride) + 1);
  const int64_t needed = is_transposed ? ((extent - 1) * stride) + span - outputs
                                       : ((outputs - 1) * stride) + span - extent;
  const int64_t before = get('p', std::max<int64_t>(needed, 0) / 2);
  if (outputs < 1 || needed - before <= -stride)
    fail(
        "o{} does not fit the input, kernel, stride and padding; bench cannot leave out windows "
        "that fit.",
        letter);
  window.size.push_back(size);
  window.stride.push_back(stride);
  window.dilation.push_back(get('d', 0) + 1);
  window.pad_before.push_back(before);
  window.pad_after.push_back(is_transposed ? needed - before
                                           : std::max<int64_t>(needed - before, 0));
}

SingleLayer matmul_of(const std::string& text) {
  SingleLayer layer{MatMul{}, {}};
  for (const std::string& matrix : split(text, ':')) {
    Shape& shape = layer.inputs.emplace_back();
    for (const std::string& extent : split(matrix, 'x'))
      shape.push_back(parse_integer("problem: each extent", extent, 1, 1'000'000'000));
  }
  // A third shape is that of the result.
  if (layer.inputs.size() != 2 && layer.inputs.size() != 3)
    fail("it needs the shapes of two matrices, as in 128x768:768x3072.");
  layer.inputs.resize(2);
  return layer;
}

SingleLayer layer_of(std::string kind, Entries entries) {
  const bool has_window =
      entries.contains("kd") || entries.contains("kh") || entries.contains("kw");
  if (kind.empty() && has_window) kind = entries.contains("oc") ? "conv" : "pool";
  if (kind.empty()) kind = "ip";
  const bool pools = kind == "pool" || kind.starts_with("avg");
  entries.insert({{"g", 1}, {"mb", 2}, {"ic", 0}, {"oc", pools ? 1 : 0}});
  if (std::min({entries["g"], entries["mb"], entries["ic"], entries["oc"]}) < 1)
    fail("it needs a positive ic, oc, mb and g.");
  Shape data = {entries["mb"], entries["ic"]};
  for (const char letter : axes_of(entries)) data.push_back(entries[{'i', letter}]);
  if (kind == "ip") {
    const int64_t depth = element_count(data) / data[0];
    return {FullyConnected{}, {{data[0], depth}, {entries["oc"], depth}}};
  }
  if (data.size() == 2) fail("it needs ih and kh.");
  Window window;
  for (const char letter : axes_of(entries)) add_axis(entries, letter, kind == "deconv", window);
  using enum Pooling::Function;
  if (kind == "pool") return {Pooling{max, window}, {data}};
  if (pools) return {Pooling{kind == "avg_p" ? padded_average : average, window}, {data}};
  Shape weights = {entries["oc"], entries["ic"] / entries["g"]};
  weights.insert(weights.end(), window.size.begin(), window.size.end());
  return {kind == "conv" ? Operator(Convolution{window, entries["g"]})
                         : Deconvolution{window, entries["g"]},
          {data, weights}};
}

}  // namespace

const Names& problem_kinds() {
  static const Names kKinds = {"conv", "deconv", "ip", "matmul", "pool", "avg_np", "avg_p"};
  return kKinds;
}

SingleLayer parse_problem(const std::string& descriptor, int64_t batch) {
  if (const size_t options = descriptor.find(" --"); options != std::string::npos) {
    const SingleLayer layer = parse_problem(descriptor.substr(0, options), batch);
    try {
      return with_options(layer, descriptor.substr(options + 1));
    } catch (const Error& error) {
      fail("'{}' cannot run: {}", descriptor, error.what());
    }
  }
  const auto [kind, rest] = parts_of(descriptor);
  if (!kind.empty() && std::ranges::count(problem_kinds(), kind) == 0)
    fail_unknown("kind of problem", kind, problem_kinds());
  try {
    const bool is_matmul =
        kind == "matmul" || (kind.empty() && rest.find('x') != std::string::npos);
    if (is_matmul && batch > 0) fail("a matmul has no mb that --batch could set.");
    if (is_matmul) return matmul_of(rest);
    Entries entries = entries_of(rest);
    if (batch > 0) entries["mb"] = batch;
    return layer_of(kind, entries);
  } catch (const Error& error) {
    fail(
        "'{}' is no problem descriptor: {} A convolution looks like mb1ic3ih224oc64oh112kh7sh2ph3.",
        descriptor, error.what());
  }
}

std::string unnamed_problem(const std::string& descriptor) {
  const size_t options = std::min(descriptor.find(" --"), descriptor.size());
  const auto [kind, rest] = parts_of(descriptor.substr(0, options));
  return (kind.empty() ? rest : kind + ":" + rest) + descriptor.substr(options);
}

std::string window_entries(const Window& window, const Shape& from, const Shape& to) {
  std::string text;
  for (size_t axis = 0; axis < window.size.size(); ++axis) {
    text += fmt::format("_i{0}{1}o{0}{2}k{0}{3}s{0}{4}d{0}{5}p{0}{6}",
                        kAxisLetters[3 - window.size.size() + axis], from[axis + 2], to[axis + 2],
                        window.size[axis], window.stride[axis], window.dilation[axis] - 1,
                        window.pad_before[axis]);
  }
  return text;
}

}  // namespace bench
