#include "baselines/judge/causes.hpp"
#include "baselines/model/layout_names.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

namespace bench {
namespace {

using Causes = std::vector<Cause>;
using Kind = Cause::Kind;

bool is_fallback(const Row& row) { return row.op == "cast_storage"; }

void note_change(Causes& causes, Kind kind, const std::string& base, const std::string& head,
                 const std::string& name = "") {
  if (base != head) causes.push_back({kind, name, base, head});
}

// A fact that only one side recorded is unknown, not changed.
void note_fact(Causes& causes, Kind kind, const Environment& base, const Environment& head,
               const std::string& key) {
  if (!base.facts.contains(key) || !head.facts.contains(key)) return;
  note_change(causes, kind, property_text(base.facts, key), property_text(head.facts, key));
}

template <typename Map>
void note_entries(Causes& causes, Kind kind, const Map& base, const Map& head) {
  Map both = base;
  both.insert(head.begin(), head.end());
  const auto text = [](const Map& map, const std::string& key) {
    return map.contains(key) ? property_text(Property(map.at(key))) : "";
  };
  for (const auto& entry : both)
    note_change(causes, kind, text(base, entry.first), text(head, entry.first), entry.first);
}

void note_builds(Causes& causes, const Strings& base, const Strings& head,
                 std::vector<std::string> changed) {
  for (const auto& [file, id] : head) {
    if (!base.empty() && (!base.contains(file) || base.at(file) != id) &&
        std::ranges::count(changed, file) == 0)
      changed.push_back(file);
  }
  constexpr size_t kMostNamed = 8;
  // The user's own code is the likeliest cause, and a file that merely came along the least.
  std::ranges::stable_partition(changed,
                                [&](const std::string& file) { return base.contains(file); });
  std::ranges::stable_partition(changed,
                                [](const std::string& file) { return file.ends_with(".py"); });
  if (const size_t count = changed.size(); count > kMostNamed) {
    changed.resize(kMostNamed);
    changed.push_back(fmt::format("and {} more", count - kMostNamed));
  }
  if (!changed.empty())
    causes.push_back({Kind::rebuilt_files, fmt::format("{}", fmt::join(changed, ", "))});
}

std::string all_shapes(const Row& row) {
  const auto listed = [](const std::vector<RowTensor>& tensors) {
    std::string text;
    for (const RowTensor& tensor : tensors)
      text += (text.empty() || tensor.shape.empty() ? "" : ", ") + tensor.shape;
    return text;
  };
  return row.outputs.empty()
             ? listed(row.inputs)
             : fmt::format("({} gives {})", listed(row.inputs), listed(row.outputs));
}

// PyTorch's layouts begin with their type, as "float32:contiguous". It is taken out, and returned.
std::string take_type(RowTensor& tensor) {
  const size_t colon = tensor.layout.find(':');
  const std::string rest = tensor.layout.substr(colon + 1);
  if (colon == std::string::npos ||
      (rest != "contiguous" && rest != "strided" && rest != "channels_last"))
    return {};
  return std::exchange(tensor.layout, rest).substr(0, colon);
}

// The data, the weights and the result, each if its layout changed. Those that changed alike share
// a cause.
void note_layouts(Causes& causes, const Row& base, const Row& head) {
  const auto add = [&](const Cause& cause) {
    if (cause.base == cause.head || cause.base.empty() || cause.head.empty()) return;
    const auto alike = std::ranges::find_if(causes, [&](const Cause& each) {
      return each.kind == cause.kind && each.base == cause.base && each.head == cause.head;
    });
    if (alike == causes.end()) {
      causes.push_back(cause);
    } else if (alike->name.find(cause.name) == std::string::npos) {
      alike->name += " and " + cause.name;
    }
  };
  const auto note = [&](const char* name, RowTensor before, RowTensor after, bool is_weight) {
    if (before.layout == after.layout || before.layout.empty() || after.layout.empty()) return;
    add({Kind::types, name, take_type(before), take_type(after)});
    add({Kind::layouts, name, layout_name(before, is_weight), layout_name(after, is_weight)});
  };
  for (size_t at = 0; at < std::min(base.inputs.size(), head.inputs.size()); ++at) {
    // An argument that was put in has moved the others.
    if (base.inputs.size() != head.inputs.size() && base.inputs[at].shape != head.inputs[at].shape)
      break;
    note(is_weight_input(head, at) ? "weights" : "input", base.inputs[at], head.inputs[at],
         is_weight_input(head, at));
  }
  if (!base.outputs.empty() && !head.outputs.empty())
    note("output", base.outputs[0], head.outputs[0], false);
}

std::vector<std::string> operations_in(const CaseInfo& info, const std::vector<size_t>& rows) {
  std::vector<std::string> all;
  for (const size_t row : rows)
    std::ranges::copy(info.rows[row].operations, std::back_inserter(all));
  return all;
}

// What one model has more of than the other, as "2 Relu, 1 Add".
std::string surplus_text(const CaseInfo& more, const CaseInfo& fewer) {
  constexpr size_t kMostNamed = 8;
  std::map<std::string, int> counts;
  for (const auto& [info, weight] : {std::pair(&more, 1), std::pair(&fewer, -1)}) {
    for (const Row& row : info->rows) {
      for (const std::string& operation : row.operations) counts[operation] += weight;
    }
  }
  std::vector<std::string> parts;
  for (const auto& [operation, count] : counts) {
    if (count > 0 && parts.size() <= kMostNamed)
      parts.push_back(parts.size() < kMostNamed ? fmt::format("{} {}", count, operation)
                                                : "and more");
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

// Results of older releases do not say, and two runtimes have different words.
bool has_edited_model(const CaseInfo& base, const CaseInfo& head) {
  const auto says = [](const CaseInfo& info) {
    return !std::ranges::all_of(info.rows, &std::vector<std::string>::empty, &Row::operations);
  };

  return property_text(base.config, "model_sha256") != property_text(head.config, "model_sha256") &&
         says(base) && says(head) && base.traits.vocabulary == head.traits.vocabulary;
}

// A profile leaves out the weights that its runtime has packed, so one side may list more inputs.
bool have_same_inputs(const Row& base, const Row& head) {
  const auto [left, right] =
      std::ranges::mismatch(base.inputs, head.inputs, {}, &RowTensor::shape, &RowTensor::shape);
  return left == base.inputs.end() || right == head.inputs.end();
}

// Other nodes may be fused into it on each side, and older releases recorded no attributes.
void note_attributes(Causes& causes, const CaseInfo& base, const Row& before, const Row& after) {
  const bool is_recorded = !std::ranges::all_of(base.rows, &Strings::empty, &Row::attributes);
  note_entries(causes, Kind::attribute, before.attributes, after.attributes);
  if (before.operations != after.operations || !(is_recorded || base.traits.is_opaque))
    std::erase_if(causes,
                  [](const Cause& cause) { return cause.base.empty() || cause.head.empty(); });
}

// What was asked of the layer comes before how the library did it.
Causes row_differences(const CaseInfo& base_info, const Row& base, const Row& head,
                       const Traits& traits) {
  Causes causes;
  note_attributes(causes, base_info, base, head);
  // A wider kernel brings other padding with it, whereas another stride brings another output.
  if (!have_same_inputs(base, head)) {
    causes.insert(causes.begin(), {Kind::shapes, "", all_shapes(base), all_shapes(head)});
  } else if (!std::ranges::equal(base.outputs, head.outputs, {}, &RowTensor::shape,
                                 &RowTensor::shape)) {
    note_change(causes, Kind::shapes, all_shapes(base), all_shapes(head));
  }
  const bool fell = is_reference_kernel(head.kernel) && !is_reference_kernel(base.kernel);
  const Kind usual = traits.kernels_are_providers ? Kind::provider : Kind::kernel;
  note_change(causes, fell ? Kind::reference_kernel : usual, base.kernel, head.kernel);
  note_change(causes, Kind::denormal_weights, std::to_string(base.denormals.weights),
              std::to_string(head.denormals.weights));
  note_change(causes, Kind::denormal_inputs, std::to_string(base.denormals.inputs),
              std::to_string(head.denormals.inputs));
  note_change(causes, Kind::op, base.op, head.op);
  note_layouts(causes, base, head);
  return causes;
}

std::string ops_text(const CaseInfo& info, const std::vector<size_t>& rows) {
  std::string text;
  for (const size_t row : rows) text += (text.empty() ? "" : " + ") + info.rows[row].op;
  return text;
}

bool follows_reorder(const CaseInfo& info, size_t row) {
  return row > 0 && info.rows[row - 1].kind == RowKind::reorder;
}

std::string names_of_worst(std::vector<const Change*> layers) {
  constexpr size_t kMostNamed = 3;
  std::ranges::stable_sort(layers, std::greater(), &Change::added_ms);
  std::vector<std::string> names(std::min(layers.size(), kMostNamed));
  for (size_t at = 0; at < names.size(); ++at)
    names[at] = fmt::format("{} ({:+.3f} ms)", layers[at]->name, layers[at]->added_ms());
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

std::vector<Cause> machine_differences(const Environment& base, const Environment& head) {
  Causes causes;
  note_fact(causes, Kind::cpu, base, head, "cpu");
  note_fact(causes, Kind::instruction_sets, base, head, "instruction_sets");
  note_fact(causes, Kind::cores, base, head, "cores");
  return causes;
}

std::vector<Cause> describe_differences(const CaseInfo& base, const CaseInfo& head,
                                        const std::vector<std::string>& changed_data) {
  const Environment& before = base.environment;
  const Environment& after = head.environment;
  Causes causes = machine_differences(before, after);
  note_fact(causes, Kind::isa, before, after, "isa");
  note_fact(causes, Kind::threads, before, after, "threads");
  Properties base_config = base.config;
  Properties head_config = head.config;
  for (Properties* config : {&base_config, &head_config}) {
    config->erase("threads");
    config->erase("model_sha256");
    // Another runtime, or another shape, says the same more plainly.
    config->erase("inputs_sha256");
  }
  const std::string old_model = property_text(base.config, "model_sha256").substr(0, 12);
  const std::string new_model = property_text(head.config, "model_sha256").substr(0, 12);
  if (!old_model.empty() && !new_model.empty())
    note_change(causes, Kind::model_file, old_model, new_model);
  if (has_edited_model(base, head))
    note_change(causes, Kind::model_operations, surplus_text(base, head), surplus_text(head, base));
  for (const Row& row : head.rows) {
    if (is_fallback(row) && std::ranges::count(base.rows, row.name, &Row::name) == 0)
      causes.push_back({Kind::new_fallback, row.name});
  }
  note_entries(causes, Kind::option, base_config, head_config);
  note_entries(causes, Kind::library, before.libraries, after.libraries);
  note_fact(causes, Kind::compiler, before, after, "compiler");
  note_fact(causes, Kind::build_flags, before, after, "build_flags");
  note_entries(causes, Kind::setting, before.settings, after.settings);
  note_builds(causes, before.build_ids, after.build_ids, changed_data);
  return causes;
}

std::vector<Cause> layer_causes(const CaseInfo& base, const CaseInfo& head, const Match& match) {
  if (match.base_conversions + match.head_conversions > 0) {
    Causes causes = layer_causes(base, head, match.without_conversions());
    causes.push_back({Kind::with_conversions, "", std::to_string(match.base_conversions),
                      std::to_string(match.head_conversions)});
    return causes;
  }
  if (match.base.empty()) {
    const Row& added = head.rows[match.head[0]];
    if (added.kind == RowKind::reorder)
      return {{.kind = Kind::new_reorder,
               .name = head.traits.kernels_are_providers ? added.op : "",
               .base = added.inputs.empty() ? "" : layout_name(added.inputs[0], false),
               .head = added.outputs.empty() ? "" : layout_name(added.outputs[0], false)}};
    return {{is_fallback(added) ? Kind::new_fallback : Kind::new_layer}};
  }
  Causes causes;
  if (match.base.size() == 1 && match.head.size() == 1) {
    causes = row_differences(base, base.rows[match.base[0]], head.rows[match.head[0]], head.traits);
  } else if (match.is_replacement) {
    causes.push_back(
        {Kind::replaced, "", std::to_string(match.base.size()), std::to_string(match.head.size())});
  } else if (ops_text(base, match.base) != ops_text(head, match.head)) {
    const Kind kind = match.head.size() == match.base.size()  ? Kind::operators_inside
                      : match.head.size() < match.base.size() ? Kind::fused
                                                              : Kind::split;
    causes.push_back({kind, "", ops_text(base, match.base), ops_text(head, match.head)});
  }
  if (has_edited_model(base, head)) {
    const std::vector<std::string> before = operations_in(base, match.base);
    const std::vector<std::string> after = operations_in(head, match.head);
    if (before != after && !before.empty() && !after.empty())
      causes.insert(causes.begin(),
                    {Kind::layer_operations, "", fmt::format("{}", fmt::join(before, " + ")),
                     fmt::format("{}", fmt::join(after, " + "))});
  }
  if (follows_reorder(head, match.head[0]) && !follows_reorder(base, match.base[0]))
    causes.push_back({Kind::reorder_before, head.rows[match.head[0] - 1].name});
  std::ranges::move(describe_differences(base, head), std::back_inserter(causes));
  return causes;
}

void name_worst_layers(const std::vector<Quantity>& quantities, Diff& found) {
  for (size_t op = 0; op < found.ops.size(); ++op) {
    if (!found.ops[op].fails()) continue;
    const std::vector<size_t>& own = quantities[1 + op].match.head;
    std::vector<const Change*> layers;
    for (size_t layer = 0; layer < found.layers.size(); ++layer) {
      const std::vector<size_t>& rows = quantities[1 + found.ops.size() + layer].match.head;
      if (!rows.empty() && std::ranges::binary_search(own, rows[0]))
        layers.push_back(&found.layers[layer]);
    }
    if (layers.empty() || std::ranges::any_of(layers, &Change::fails)) continue;
    found.ops[op].causes.insert(found.ops[op].causes.begin(),
                                {Kind::worst_layers, names_of_worst(std::move(layers))});
  }
}

void name_layers_of_phases(Diff& found) {
  for (auto& [metric, change, decides] : found.metrics) {
    if (!change.fails() || (metric->name != kFirstTokenMetric && !metric->is_per_token)) continue;
    std::vector<const Change*> layers;
    for (const Change& layer : found.layers) {
      if (layer.added_ms() > change.added_ms() / 50 &&
          (layer.name.starts_with(metric->is_per_token ? "generate." : "prompt.") ||
           layer.name.ends_with(metric->is_per_token ? " (decode)" : " (prefill)")))
        layers.push_back(&layer);
    }
    if (!layers.empty())
      change.causes.push_back({Kind::worst_of_phase, names_of_worst(std::move(layers)),
                               metric->is_per_token ? "per token" : "to the first token"});
  }
}

}  // namespace bench
