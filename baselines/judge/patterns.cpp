#include "baselines/judge/patterns.hpp"

#include <algorithm>
#include <numeric>

namespace bench {
namespace {

using Chain = std::vector<const LayerStats*>;
using Operations = std::initializer_list<std::string_view>;

// A fused normalisation still passes over its data more than once.
constexpr double kSavedByFusing = 0.5;

// The layers among `operations` that run one after another around the one at `middle`, and that
// one.
Chain chain_around(const Chain& all, size_t middle, Operations operations, size_t most_before,
                   size_t most_after) {
  size_t first = middle;
  size_t last = middle;
  while (first > 0 && middle - first < most_before &&
         is_operation(*all[first - 1]->row, operations))
    --first;
  while (last + 1 < all.size() && last - middle < most_after &&
         is_operation(*all[last + 1]->row, operations))
    ++last;
  const auto part = std::span(all).subspan(first, last + 1 - first);
  return {part.begin(), part.end()};
}

bool has(const Chain& chain, Operations operations) {
  return std::ranges::any_of(
      chain, [&](const LayerStats* layer) { return is_operation(*layer->row, operations); });
}

// The passes that scale and mask the scores between a product and the softmax at `at`, if another
// product follows.
Chain passes_over_scores(const Chain& all, size_t at) {
  constexpr size_t kReach = 6;
  Chain passes = chain_around(all, at, {"Mul", "Div", "Add", "Sub", "Where"}, kReach, 0);
  const auto is_product = [](const LayerStats* layer) { return layer->row->cost.flops > 0; };
  if (passes.size() > at || !is_product(all[at - passes.size()]) ||
      std::ranges::count(all[at]->row->outputs.empty() ? "" : all[at]->row->outputs[0].shape, 'x') <
          2 ||
      std::ranges::none_of(std::span(all).subspan(at, std::min(kReach, all.size() - at)),
                           is_product))
    return {};
  passes.pop_back();
  return passes;
}

// The layers that the engine could fold into that one.
Chain epilogue_after(const Chain& all, size_t at) {
  Chain chain;
  if (all[at]->row->op != "Convolution" && all[at]->row->op != "FullyConnected") return chain;
  const Operations folded = {"BatchNorm", "Activation", "elemwise_add"};
  for (size_t next = at + 1;
       next < all.size() && std::ranges::count(folded, all[next]->row->op) > 0; ++next)
    chain.push_back(all[next]);
  return chain;
}

}  // namespace

const std::string& operation_of(const Row& row) {
  return row.operations.size() == 1 ? row.operations[0] : row.op;
}

bool is_operation(const Row& row, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, operation_of(row)) > 0;
}

std::vector<Fusable> fusable_layers(const CaseInfo& info, std::span<const LayerStats> layers) {
  using enum Finding::Kind;
  Chain all;
  for (const LayerStats& layer : layers) {
    if (layer.row->kind == RowKind::compute &&
        !is_operation(*layer.row, {"Reshape", "Squeeze", "Unsqueeze", "Identity"}))
      all.push_back(&layer);
  }
  std::vector<Fusable> found;
  const auto add = [&](Finding::Kind kind, const Chain& chain, double share) {
    for (const LayerStats* layer : chain) found.push_back({kind, layer, share});
  };
  for (size_t at = 0; at < all.size(); ++at) {
    const Row& row = *all[at]->row;
    if (is_operation(row, {"Softmax"})) add(unfused_attention, passes_over_scores(all, at), 1);
    if (is_operation(row, {"Erf", "Tanh"})) {
      const auto [before, fewest] =
          operation_of(row) == "Erf" ? std::pair(2U, 4U) : std::pair(6U, 8U);
      const Chain chain = chain_around(all, at, {"Mul", "Div", "Add", "Pow"}, before, 4);
      const double time =
          std::accumulate(chain.begin(), chain.end(), 1.0,
                          [](double sum, const LayerStats* layer) { return sum + layer->typical; });
      // A fused one takes about twice as long as its costly function alone.
      if (chain.size() >= fewest)
        add(unfused_gelu, chain, std::max(1 - (2 * all[at]->typical / time), 0.0));
    }
    if (is_operation(row, {"Sqrt"})) {
      Chain chain = chain_around(
          all, at, {"ReduceMean", "Sub", "Pow", "Add", "Mul", "Div", "Reciprocal"}, 5, 3);
      if (has(chain, {"ReduceMean"}) && chain.size() > 4)
        add(unfused_layer_norm, chain, kSavedByFusing);
    }
    // The engine fuses only when it is asked to.
    if (info.memory && property_text(info.config, "fuse") == "false" &&
        !info.config.contains("train"))
      add(unfused_activations, epilogue_after(all, at), 1);
  }
  return found;
}

}  // namespace bench
