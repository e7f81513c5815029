#include "harness/runtimes/models/inputs.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <random>

#include "base/digest.hpp"
#include "base/error.hpp"
#include "baselines/store/store.hpp"
#include "harness/runtimes/models/tensor_file.hpp"
#include "harness/traces/dialect.hpp"
#include "networks/import/model.hpp"

namespace bench::models {
namespace {

using Fill = InputPlan::Fill;

// The extents to try for the open axes whose meaning is only guessed.
struct Sizes {
  int64_t height;
  int64_t width;
  int64_t channels;
  int64_t length;
  int64_t samples;
  bool has_past = true;
};

// Those of classifiers, detectors, text recognisers and streaming audio models.
constexpr std::array<Sizes, 12> kSizes = {{{224, 224, 3, 128, 16'000},
                                           {224, 224, 3, 128, 16'000, false},
                                           {640, 640, 3, 64, 512},
                                           {48, 320, 3, 16, 1536},
                                           {32, 320, 3, 77, 1280},
                                           {256, 256, 3, 80, 480},
                                           {512, 512, 3, 256, 160'000},
                                           {64, 256, 1, 3000, 256},
                                           {224, 224, 1, 512, 48'000},
                                           {1024, 1024, 3, 1, 576},
                                           {64, 64, 4, 40, 1024},
                                           {1, 1, 1, 1, 1}}};

// Whether the name holds one of the parts. A part between underscores must be a word of its own.
bool mentions(std::string name, std::initializer_list<std::string_view> parts) {
  for (char& letter : name)
    letter = std::isalpha(static_cast<unsigned char>(letter)) != 0
                 ? static_cast<char>(std::tolower(letter))
                 : '_';
  name = '_' + name + '_';
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return name.find(part) != std::string::npos; });
}

bool is_cache(const TensorInfo& input) {
  return input.shape.size() >= 3 && mentions(input.name, {"past", "cache", "_kv_"});
}

bool is_state(const TensorInfo& input) {
  return mentions(input.name, {"state", "_h_", "_c_", "_hx_", "_cx_", "_rec_"}) &&
         !mentions(input.name, {"hidden_states"});
}

// The rows of the smallest table that the input is looked up in; 0 if it is in none.
int64_t vocabulary_of(const std::string& input, const Outline& outline) {
  std::set<std::string> same = {input};
  std::map<std::string, Shape> tables = outline.constants;
  int64_t rows = 0;
  for (const OutlineNode& node : outline.nodes) {
    if (node.inputs.empty() || node.outputs.empty()) continue;
    if (is_one_of(node.op, {"Cast", "Reshape", "Squeeze", "Unsqueeze", "Identity", "Slice",
                            "Flatten", "Transpose", "Expand", "DequantizeLinear"})) {
      if (same.contains(node.inputs[0])) same.insert(node.outputs[0]);
      if (tables.contains(node.inputs[0]) &&
          is_one_of(node.op, {"Cast", "Identity", "DequantizeLinear"}))
        tables[node.outputs[0]] = tables[node.inputs[0]];
    }
    const bool is_lookup =
        node.op.starts_with("Gather") && node.inputs.size() > 1 && same.contains(node.inputs[1]);
    if (!is_lookup || tables[node.inputs[0]].empty()) continue;
    rows = std::min(rows > 0 ? rows : INT64_MAX, tables[node.inputs[0]][0]);
  }
  return rows;
}

class Guesser {
 public:
  Guesser(const std::vector<TensorInfo>& inputs, const Outline& outline, const CaseSpec& spec)
      : inputs_(inputs),
        outline_(outline),
        spec_(spec),
        shapes_(parse_input_shapes(spec.text("shape"))),
        values_(spec.pairs("input")),
        has_cache_(std::ranges::any_of(inputs, is_cache)) {
    if (auto first = shapes_.extract(""); first && !inputs.empty())
      shapes_[inputs[0].name] = first.mapped();
    for (const auto& [name, value] : values_) {
      find_named(inputs, name, "input");
      if (!number_in(value)) shapes_[name] = read_tensor_values(value).shape;
    }
    for (const auto& [name, shape] : shapes_)
      bind_symbols(find_named(inputs, name, "input"), shape);
    for (const TensorInfo& input : inputs) {
      if (input.type == nullptr)
        fail(
            "the input '{}' is a sequence, a map or an optional value, which bench cannot make. "
            "Export the model with tensors, or time it from a program with --cmd.",
            input.name);
      if (outline.shapeless_inputs.contains(input.name) && !shapes_.contains(input.name) &&
          !values_.contains(input.name))
        fail(
            "the model does not say what shape the input '{0}' has. Give it, as in --shape "
            "{0}=1x3x224x224, or give --input {0}=FILE.",
            input.name);
    }
  }

  std::vector<InputPlan> plans_for(const Sizes& sizes) {
    sizes_ = sizes;
    if (spec_.has("sequence")) sizes_.length = sizes_.samples = spec_.number("sequence");
    symbols_ = given_symbols_;
    std::vector<InputPlan> plans;
    for (const TensorInfo& input : inputs_) {
      InputPlan& plan = plans.emplace_back(
          InputPlan{shapes_.contains(input.name) ? shapes_.at(input.name) : input.shape});
      for (size_t axis = 0; axis < plan.shape.size(); ++axis) {
        if (plan.shape[axis] >= 0) continue;
        const std::string& symbol = input.symbols[axis];
        // Some exporters give every open axis one placeholder.
        const bool is_shared = mentions(symbol, {"a", "e", "i", "o", "u"}) || symbol == "N";
        plan.shape[axis] =
            is_shared && symbols_.contains(symbol) && !mentions(symbol, {"none", "dynamic"})
                ? symbols_[symbol]
                : open_extent(input, axis);
        symbols_.emplace(symbol, plan.shape[axis]);
        plan.note = "open axes";
      }
    }
    for (size_t at = 0; at < plans.size(); ++at) choose_values(inputs_[at], plans, plans[at]);
    return plans;
  }

 private:
  static std::optional<double> number_in(const std::string& text) {
    if (text == "true" || text == "false") return text == "true" ? 1 : 0;
    double number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(number)
                                                                    : std::nullopt;
  }

  void bind_symbols(const TensorInfo& input, const Shape& shape) {
    if (outline_.shapeless_inputs.contains(input.name)) return;
    if (shape.size() != input.shape.size())
      fail("the input '{}' has {} axes, and was given {}.", input.name, input.shape.size(),
           shape.size());
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (input.shape[axis] >= 0 && input.shape[axis] != shape[axis])
        fail("the model fixes axis {} of the input '{}' at {}, and it was given {}.", axis,
             input.name, input.shape[axis], shape[axis]);
      if (input.shape[axis] < 0) given_symbols_[input.symbols[axis]] = shape[axis];
    }
  }

  // A decoder takes one new token, against a cache of --sequence tokens.
  int64_t past() const { return has_cache_ && sizes_.has_past ? sizes_.length : 0; }
  int64_t tokens() const { return past() > 0 ? 1 : sizes_.length; }

  int64_t image_extent(const TensorInfo& input, size_t axis) const {
    const bool channels_last = input.shape.back() >= 1 && input.shape.back() <= 4;
    const size_t from_end = input.shape.size() - axis - (channels_last ? 1 : 0);
    if (from_end > 2) return sizes_.channels;
    return from_end == 1 ? sizes_.width : sizes_.height;
  }

  int64_t open_extent(const TensorInfo& input, size_t axis) const {
    const std::string& symbol = input.symbols[axis];
    const size_t rank = input.shape.size();
    const bool is_real = input.type->kind == ElementType::Kind::real;
    const bool is_named_length =
        mentions(symbol, {"seq", "len", "time", "frame", "token", "sample", "_t_"});
    const bool is_pixels =
        (is_real || input.type->bits == 8) &&
        (rank >= 4 || (rank == 3 && (input.shape[0] == 3 || input.shape[2] == 3))) &&
        !is_cache(input);
    if (mentions(symbol, {"batch"}) || (axis == 0 && !is_named_length && (!is_pixels || rank != 3)))
      return std::max<int64_t>(spec_.number("batch"), 1);
    if (symbol.find('+') != std::string::npos || mentions(symbol, {"total"}))
      return past() + tokens();
    if (mentions(symbol, {"encoder"})) return sizes_.length;
    if (is_cache(input) || mentions(symbol, {"past"})) return past();
    if (is_state(input)) return 1;
    if (is_pixels) return image_extent(input, axis);
    if (mentions(input.name, {"mask"})) return past() + tokens();
    if (mentions(symbol, {"channel"})) return 1;
    const bool is_audio = is_real && ((axis + 1 == rank && (rank <= 2 || input.shape[1] == 1)) ||
                                      mentions(symbol, {"sample"}));
    if (is_audio) return sizes_.samples;
    return is_real ? sizes_.length : tokens();
  }

  // The largest axis that was open in another input, which an input of lengths must state.
  int64_t open_length(const std::vector<InputPlan>& plans) const {
    for (size_t at = 0; at < inputs_.size(); ++at) {
      int64_t longest = 0;
      for (size_t axis = 1; axis < inputs_[at].shape.size(); ++axis)
        longest = std::max(longest, inputs_[at].shape[axis] < 0 ? plans[at].shape[axis] : 0);
      if (longest > 0) return longest;
    }
    return 1;
  }

  // With what it stands for.
  std::optional<std::pair<double, const char*>> usual_constant(const TensorInfo& input,
                                                               const std::vector<InputPlan>& plans,
                                                               const InputPlan& plan) const {
    const std::string& name = input.name;
    if (mentions(name, {"mask"})) return {{1, "ones"}};
    if (mentions(name, {"token_type", "segment"}) || is_state(input)) return {{0, "zeros"}};
    if (input.type->kind == ElementType::Kind::boolean)
      return {{mentions(name, {"cache"}) && past() == 0 ? 0 : 1, "a switch"}};
    if (plan.shape.size() > 2 ||
        element_count(plan.shape) > 4 * std::max<int64_t>(spec_.number("batch"), 1) ||
        vocabulary_of(name, outline_) > 0)
      return std::nullopt;
    if (mentions(name, {"_sr_", "sample_rate", "sampling_rate"}))
      return {{16'000, "a sample rate"}};
    if (mentions(name, {"_len_", "_lens_", "length"}) && !mentions(name, {"scale"}))
      return {{open_length(plans), "a length"}};
    if (mentions(name, {"size", "shape"})) return {{sizes_.height, "an image's size"}};
    if (mentions(name, {"thresh"})) return {{0.5, "a threshold"}};
    if (mentions(name, {"scale", "speed", "ratio", "temperature"})) return {{1, "a factor"}};
    return std::nullopt;
  }

  void choose_values(const TensorInfo& input, const std::vector<InputPlan>& plans,
                     InputPlan& plan) const {
    const auto assume = [&](Fill fill, double low, double high, const std::string& note) {
      plan = {plan.shape, fill, low, high, "", note};
    };
    if (values_.contains(input.name)) {
      const std::optional<double> number = number_in(values_.at(input.name));
      assume(number ? Fill::constant : Fill::file, number.value_or(0), 0, plan.note);
      if (!number) plan.file = values_.at(input.name);
    } else if (const auto constant = usual_constant(input, plans, plan)) {
      assume(Fill::constant, constant->first, 0,
             constant->first == 0 || mentions(input.name, {"mask"})
                 ? constant->second
                 : fmt::format("{}, {}", constant->second, constant->first));
    } else if (input.type->kind != ElementType::Kind::integer) {
      return;
    } else if (mentions(input.name, {"position"})) {
      assume(Fill::positions, static_cast<double>(past()), 0,
             fmt::format("positions from {}", past()));
    } else if (const int64_t rows = vocabulary_of(input.name, outline_); rows > 0) {
      assume(Fill::random, rows > 2 ? 1 : 0, static_cast<double>(rows),
             fmt::format("ids under {}", rows));
    } else if (input.type->bits == 8 || plan.shape.size() >= 4) {
      assume(Fill::random, 0, input.type->name == "int8" ? 128 : 256, "pixels");
    } else {
      assume(Fill::constant, 1, 0, "ones");
    }
  }

  const std::vector<TensorInfo>& inputs_;
  const Outline& outline_;
  const CaseSpec& spec_;
  InputShapes shapes_;
  Strings values_;
  bool has_cache_;
  std::map<std::string, int64_t> given_symbols_;
  // Those of the plans that are being made.
  Sizes sizes_{};
  std::map<std::string, int64_t> symbols_;
};

}  // namespace

// With a generator and a mapping that are the same in every standard library.
void fill_input(const TensorInfo& input, const InputPlan& plan, void* elements) {
  const std::vector<double> given =
      plan.fill == Fill::file ? read_tensor_values(plan.file).values : std::vector<double>();
  std::seed_seq seed(input.name.begin(), input.name.end());
  std::mt19937 random(seed);
  const auto count = static_cast<size_t>(element_count(plan.shape));
  for (size_t at = 0; at < count; ++at) {
    double value = plan.low;
    if (plan.fill == Fill::random)
      value += (plan.high - plan.low) * std::ldexp(static_cast<double>(random()), -32);
    if (plan.fill == Fill::positions && !plan.shape.empty())
      value += static_cast<double>(at % static_cast<size_t>(plan.shape.back()));
    input.type->store(elements, at, plan.fill == Fill::file ? given.at(at) : value);
  }
}

std::vector<CaseSpec> sample_cases(const CaseSpec& spec, const std::vector<TensorInfo>& inputs) {
  CaseSpec plain = spec;
  plain.unset("input");
  std::vector<CaseSpec> cases = {plain};
  bool has_folder = false;
  for (const auto& [key, value] : spec.pairs("input")) {
    const std::string name = key == kFirstInput && !inputs.empty() ? inputs[0].name : key;
    std::vector<Path> files(cases.size(), value);
    if (is_directory(Path(value))) {
      files = entries_of(value);
      std::erase_if(files, [](const Path& file) {
        return file.filename().string().starts_with('.') ||
               (file.extension() != ".npy" && file.extension() != ".pb");
      });
      if (files.empty())
        fail("the folder '{}' holds no samples. Save each as a .npy or a .pb file.", value);
      if (std::exchange(has_folder, true) && files.size() != cases.size())
        fail(
            "the folder '{}' holds {} samples, and another input's holds {}. Give each input one "
            "for each request.",
            value, files.size(), cases.size());
      cases.resize(files.size(), CaseSpec(cases[0]));
    }
    for (size_t at = 0; at < cases.size(); ++at)
      cases[at].set("input", name + "=" + files[at].string());
  }
  return cases;
}

std::vector<std::vector<InputPlan>> guess_inputs(const std::vector<TensorInfo>& inputs,
                                                 const Outline& outline, const CaseSpec& spec) {
  Guesser guesser(inputs, outline, spec);
  std::vector<std::vector<InputPlan>> guesses;
  for (const Sizes& sizes : kSizes) {
    std::vector<InputPlan> plans = guesser.plans_for(sizes);
    if (std::ranges::count(guesses, plans) == 0) guesses.push_back(std::move(plans));
  }
  return guesses;
}

std::vector<Shape> shapes_of(const std::vector<InputPlan>& plans) {
  std::vector<Shape> shapes(plans.size());
  std::ranges::transform(plans, shapes.begin(), &InputPlan::shape);
  return shapes;
}

std::string fill_inputs(ModelSession& session, const std::vector<InputPlan>& plans) {
  std::string digests;
  for (size_t at = 0; at < plans.size(); ++at) {
    const TensorInfo& input = session.inputs().at(at);
    void* const elements = session.set_input(at, plans[at].shape);
    digests += shape_text(plans[at].shape);
    if (elements == nullptr) continue;
    const size_t bytes =
        ((static_cast<size_t>(element_count(plans[at].shape)) * input.type->bits) + 7) / 8;
    std::memset(elements, 0, bytes);
    if (input.type->store != nullptr) fill_input(input, plans[at], elements);
    digests += digest_of_text({static_cast<const char*>(elements), bytes});
  }
  return digest_of_text(digests).substr(0, 12);
}

}  // namespace bench::models
