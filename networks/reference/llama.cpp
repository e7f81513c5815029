// Touvron et al., "Llama 2", with the sizes of SmolLM-135M: grouped queries, and one table for the
// embedding and the logits.

#include <fmt/format.h>

#include <cmath>

#include "networks/builder.hpp"
#include "networks/catalog.hpp"
#include "ops/selection.hpp"

namespace bench {
namespace {

// Takes so many new tokens after so many cached ones, and gives the logits of the next.
class Llama {
 public:
  Llama(int64_t batch, int64_t tokens, int64_t cached)
      : batch_(batch), tokens_(tokens), cached_(cached) {}

  Graph build() {
    const ValueId table = net_.variable("embedding_weight", {{kVocabulary, kSize}});
    ValueId x = net_.apply("embedding", Gather{},
                           {table, net_.indices("tokens", {batch_, tokens_}, kVocabulary)});
    for (int number = 0; number < kDepth; ++number) {
      const std::string name = fmt::format("layers.{}", number);
      x = net_.add(name + ".add1",
                   attend(name + ".attn", net_.rms_norm(name + ".norm1", x, kNormEpsilon)), x);
      x = net_.add(name + ".add2",
                   gated(name + ".mlp", net_.rms_norm(name + ".norm2", x, kNormEpsilon)), x);
    }
    if (tokens_ > 1) x = net_.apply("last", slicing(net_.shape_of(x), 1, tokens_ - 1, 1), {x});
    Graph graph = net_.finish(
        {net_.apply("logits", FullyConnected{}, {net_.rms_norm("norm", x, kNormEpsilon), table})});
    graph.tokens = batch_ * tokens_;
    graph.makes_first_token = cached_ == 0;
    return graph;
  }

 private:
  static constexpr int kDepth = 30;
  static constexpr int64_t kVocabulary = 49'152;
  static constexpr int64_t kSize = 576;
  static constexpr int64_t kGateSize = 1536;
  static constexpr int64_t kHeadSize = 64;
  // Each head of keys and values serves so many of queries.
  static constexpr int64_t kGroups = 3;
  static constexpr int64_t kQueries = 3;
  static constexpr float kNormEpsilon = 1e-5F;

  // The sines of a head's first half are negated, since its elements are paired with those of the
  // second.
  ValueId rotation_table(const std::string& name, bool is_sine) {
    return net_.constant(
        name, {tokens_, kHeadSize}, [is_sine, first = cached_](std::span<float> table) {
          for (int64_t at = 0; at < std::ssize(table); ++at) {
            const int64_t position = first + (at / kHeadSize);
            const double angle =
                static_cast<double>(position) *
                std::pow(1e4, -2.0 * static_cast<double>(at % (kHeadSize / 2)) / kHeadSize);
            const double sign = at % kHeadSize < kHeadSize / 2 ? -1 : 1;
            table[static_cast<size_t>(at)] =
                static_cast<float>(is_sine ? sign * std::sin(angle) : std::cos(angle));
          }
        });
  }

  // batch x groups x `each` x tokens x head
  ValueId heads(const std::string& name, ValueId x, int64_t each) {
    x = net_.fully_connected(name, x, kGroups * each * kHeadSize, false);
    return net_.transpose(
        name + ".heads",
        net_.reshape(name + ".split", x, {batch_, tokens_, kGroups, each, kHeadSize}),
        {0, 2, 3, 1, 4});
  }

  ValueId rotated(const std::string& name, ValueId x) {
    Shape swapped = counting(kHeadSize, kHeadSize / 2);
    for (int64_t& position : swapped) position %= kHeadSize;
    Select halves = whole_selection("take", net_.shape_of(x));
    take_along(halves, 4, swapped);
    const ValueId across = net_.binary(name + ".sin", Binary::Function::mul,
                                       net_.apply(name + ".swap", halves, {x}), sines_);
    return net_.add(name + ".rotate",
                    net_.binary(name + ".cos", Binary::Function::mul, x, cosines_), across);
  }

  ValueId after_cache(const std::string& name, ValueId x) {
    if (cached_ == 0) return x;
    return net_.apply(name + ".append", Concat{3},
                      {net_.input(name + ".cache", {batch_, kGroups, 1, cached_, kHeadSize}), x});
  }

  ValueId attend(const std::string& name, ValueId x) {
    const ValueId queries = rotated(name + ".q", heads(name + ".q", x, kQueries));
    const ValueId keys = after_cache(name + ".k", rotated(name + ".k", heads(name + ".k", x, 1)));
    const ValueId values = after_cache(name + ".v", heads(name + ".v", x, 1));
    ValueId y = net_.apply(name + ".scores",
                           MatMul{.transpose_b = true, .scale = 1 / std::sqrt(float{kHeadSize})},
                           {queries, keys});
    if (tokens_ > 1) y = net_.add(name + ".mask", y, mask_);
    y = net_.apply(name + ".context", MatMul{},
                   {net_.apply(name + ".softmax", Softmax{.axis = 4}, {y}), values});
    y = net_.reshape(name + ".merge", net_.transpose(name + ".transpose", y, {0, 3, 1, 2, 4}),
                     {batch_, tokens_, kSize});
    return net_.fully_connected(name + ".o", y, kSize, false);
  }

  ValueId gated(const std::string& name, ValueId x) {
    const ValueId gate = net_.apply(name + ".silu", Activation{Activation::Function::swish},
                                    {net_.fully_connected(name + ".gate", x, kGateSize, false)});
    x = net_.binary(name + ".mul", Binary::Function::mul, gate,
                    net_.fully_connected(name + ".up", x, kGateSize, false));
    return net_.fully_connected(name + ".down", x, kSize, false);
  }

  int64_t batch_;
  int64_t tokens_;
  int64_t cached_;
  Builder net_;
  ValueId cosines_ = rotation_table("cosines", false);
  ValueId sines_ = rotation_table("sines", true);
  // No token sees a later one.
  ValueId mask_ = net_.constant("mask", {tokens_, tokens_},
                                [width = static_cast<size_t>(tokens_)](std::span<float> mask) {
                                  for (size_t at = 0; at < mask.size(); ++at)
                                    mask[at] = at % width > at / width ? -1e9F : 0;
                                });
};

}  // namespace

Graph make_llama_prefill(const NetworkOptions& options) {
  return Llama(options.batch, options.sequence, 0).build();
}

Graph make_llama_decode(const NetworkOptions& options) {
  return Llama(options.batch, 1, options.sequence).build();
}

}  // namespace bench
