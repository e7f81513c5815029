#include "harness/runtimes/llama_cpp/profile.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "baselines/model/metrics.hpp"
#include "harness/traces/dialect.hpp"

namespace bench::llama {
namespace {

constexpr const char* kDigits = "0123456789";
constexpr const char* kFlashAttention = "FLASH_ATTN_EXT";

// The block is empty for a node that does not say, and "-" for one outside all blocks.
struct NodeName {
  std::string block{};
  std::string stem{};
};

// Weights are named "blk.3.ffn_up.weight", caches "cache_k_l3", and results "ffn_out-3 (reshaped)"
// or "node_17".
NodeName name_of(const NodeFacts& facts, const std::string& op, std::string name) {
  const auto sources = std::span(facts.sources).first(static_cast<size_t>(facts.source_count));
  if (const auto weight = std::ranges::find(sources, true, &TensorFacts::is_weight);
      weight != sources.end() && op != "ROPE") {
    name = weight->name;
    if (name.ends_with(".weight")) name.resize(name.rfind('.'));
    const size_t dot = name.find('.', 4);
    return name.starts_with("blk.") && dot != std::string::npos
               ? NodeName{name.substr(4, dot - 4), name.substr(dot + 1)}
               : NodeName{"-", name};
  }
  name.resize(std::min(name.size(), name.find(" (")));
  const size_t last = name.find_last_not_of(kDigits);
  NodeName found{"", name};
  if (last != std::string::npos && last + 1 < name.size() &&
      (name[last] == '-' || name.starts_with("cache_")))
    found = {name.substr(last + 1), name.substr(0, name[last] == '-' ? last : last - 1)};
  if (found.stem.empty() || found.stem.starts_with("node_") || op == kFlashAttention)
    found.stem = op;
  // Not all builds name the two products of attention.
  if (op == "MUL_MAT" && sources[0].cache != nullptr)
    found.stem = std::string_view(sources[0].cache).starts_with("cache_k") ? "kq" : "kqv";
  return found;
}

RowTensor tensor_of(const TensorFacts& facts) {
  std::vector<int64_t> extents(std::rbegin(facts.extents), std::rend(facts.extents));
  while (extents.size() > 1 && extents[0] == 1) extents.erase(extents.begin());
  return {fmt::format("{}", fmt::join(extents, "x")), fmt::format("{}:contiguous", facts.type)};
}

int64_t elements_of(const TensorFacts& facts) {
  return facts.extents[0] * facts.extents[1] * facts.extents[2] * facts.extents[3];
}

Row row_of(const NodeFacts& facts, const std::string& op) {
  Row row{.op = op, .kernel = facts.backend, .outputs = {tensor_of(facts.output)}};
  if (facts.repacked != nullptr)
    row.kernel += fmt::format(" with repacked weights ({})", facts.repacked);
  RowCost& cost = row.cost;
  cost.bytes = facts.output.bytes;
  for (const TensorFacts& source :
       std::span(facts.sources).first(static_cast<size_t>(facts.source_count))) {
    row.inputs.push_back(tensor_of(source));
    cost.bytes += source.bytes;
    if (source.is_weight) cost.weight_bytes += source.bytes;
  }
  if (op.starts_with("MUL_MAT")) {
    cost.flops = 2 * facts.sources[0].extents[0] * elements_of(facts.output);
    // As in the other runtimes, the weights come second.
    if (facts.sources[0].is_weight) std::swap(row.inputs[0], row.inputs[1]);
  }
  // These touch only a part of their tensors.
  if (is_one_of(op, {"GET_ROWS", "SET_ROWS", "MUL_MAT_ID", kFlashAttention}))
    cost.bytes = cost.weight_bytes = 0;
  return row;
}

Row holder_row(const std::string& name, const char* op) {
  return {.name = name, .op = op, .category = kProfilerOverheadCategory, .holds_layers = true};
}

}  // namespace

void Profile::begin(TokenPhase phase, OwnClock* clock, Iteration& iteration) {
  phase_ = phase == TokenPhase::prompt ? "prompt" : "generate";
  graph_ = &graphs_[phase_];
  next_ = 0;
  clock_ = clock;
  iteration_ = &iteration;
  observer_.before = [](void* state) {
    auto* const profile = static_cast<Profile*>(state);
    profile->node_start_ = now_ns(profile->clock_);
  };
  observer_.after = [](void* state, const void* node, const char* op, const char* name) {
    static_cast<Profile*>(state)->after(node, op, name);
  };
  call_ = {row_for(holder_row(phase_, "(between nodes)")), 0, now_ns(clock)};
}

void Profile::after(const void* node, const char* op, const char* name) {
  const int64_t duration = std::max<int64_t>(now_ns(clock_) - node_start_, 1);
  const auto is_at = [&](size_t at) {
    return at < graph_->size() && (*graph_)[at].op == op && (*graph_)[at].name == name;
  };
  // A long prompt runs the graph once for each part of it.
  if (is_at(0)) next_ = 0;
  if (!is_at(next_)) {
    graph_->resize(next_);
    graph_->push_back(place_of(node, op, name));
  }
  const Place& place = (*graph_)[next_++];
  if (block_ && block_->row != place.block) close_block();
  if (!block_ && place.block) block_ = {*place.block, 0, node_start_};
  if (block_) block_->duration = node_start_ + duration - block_->start;
  (block_ ? *block_ : call_).self -= duration;
  iteration_->spans.push_back({place.row, 0, node_start_, duration, duration});
}

void Profile::close_block() {
  if (!block_) return;
  block_->self = std::max<int64_t>(block_->self + block_->duration, 1);
  call_.self -= block_->duration;
  iteration_->spans.push_back(*block_);
  block_.reset();
}

void Profile::end() {
  call_.duration = now_ns(clock_) - call_.start;
  observer_.before = nullptr;
  close_block();
  call_.self = std::max<int64_t>(call_.self + call_.duration, 1);
  iteration_->spans.push_back(call_);
}

Profile::Place Profile::place_of(const void* node, const char* op, const char* name) {
  NodeFacts facts{};
  adapter_.describe(node, &facts);
  const auto [block, stem] = name_of(facts, op, name);
  Place place{op, name};
  if (block.empty() && !graph_->empty()) place.block = graph_->back().block;
  if (!block.empty() && block != "-")
    place.block = row_for(holder_row(phase_ + ".blk." + block, "(between nodes)"));
  const std::string scope = place.block ? rows_[*place.block].name : phase_;
  place.title = scope + '.' + stem;
  Row row = row_of(facts, op);
  const auto earlier = std::ranges::count(*graph_, place.title, &Place::title);
  row.name = earlier == 0 ? place.title : fmt::format("{}#{}", place.title, earlier + 1);
  // One node with flash attention, and several without.
  if (is_one_of(stem, {kFlashAttention, "kq", "kq_soft_max", "SOFT_MAX", "kqv", "kqv_out"}))
    row.members = {scope + ".attention"};
  place.row = row_for(std::move(row));
  for (const TensorFacts& source :
       std::span(facts.sources).first(static_cast<size_t>(facts.source_count))) {
    if (source.is_weight && weights_.insert(source.name).second)
      weight_types_[source.type] += source.bytes;
    if (source.cache == nullptr) continue;
    cache_bytes_[source.cache] = source.cache_bytes;
    cache_types_.insert(
        fmt::format("{} {}", std::string_view(source.cache).substr(6, 1), source.type));
  }
  return place;
}

uint32_t Profile::row_for(Row row) {
  const auto [entry, is_new] = numbers_.emplace(row.name, rows_.size());
  if (is_new) rows_.push_back(std::move(row));
  return entry->second;
}

void Profile::describe(CaseInfo& info) const {
  info.rows = rows_;
  std::map<std::string, int> calls;
  for (Row& row : info.rows) row.label = fmt::format("{}_{}", row.op, ++calls[row.op]);
  for (const auto& entry : cache_bytes_) info.metrics[kCacheMetric] += entry.second;
  info.config["flash_attention"] = std::string(calls.contains(kFlashAttention) ? "on" : "off");
  info.config["cache_types"] = fmt::format("{}", fmt::join(cache_types_, ", "));
  if (weight_types_.empty()) return;
  const std::string& most =
      std::ranges::max_element(weight_types_, {}, &std::pair<const std::string, int64_t>::second)
          ->first;
  info.config["weight_type"] = most;
  const bool is_quantised = !is_one_of(most, {"f32", "f16", "bf16"}) ||
                            std::ranges::any_of(cache_types_, [](const std::string& type) {
                              return type.find('q') != std::string::npos;
                            });
  // Even with weights of f32, its attention works in halves.
  const char* half = most == "bf16" ? "bf16" : "f16";
  info.config["dtype"] = std::string(is_quantised ? "int8" : half);
}

}  // namespace bench::llama
