#pragma once

#include <cstddef>
#include <cstdint>

// llama.cpp passes structures by value and changes them from build to build, so adapter.cpp is
// compiled against each build's own headers. This is all that bench sees of it. Texts that it hands
// out live until the next call of the same function.
namespace bench::llama {

struct Option {
  const char* key;
  const char* value;
};

struct TensorFacts {
  const char* name;
  const char* type;
  // The innermost axis comes first.
  int64_t extents[4];  // NOLINT(modernize-avoid-c-arrays)
  int64_t bytes;
  bool is_weight;
  // Of the whole cache that it is a view of; else null and 0.
  const char* cache;
  int64_t cache_bytes;
};

inline constexpr int kMostSources = 4;

struct NodeFacts {
  // "CPU", or an accelerator such as "BLAS".
  const char* backend;
  // The kind of buffer that its weight was repacked into; else null.
  const char* repacked;
  TensorFacts output;
  TensorFacts sources[kMostSources];  // NOLINT(modernize-avoid-c-arrays)
  int source_count;
};

// Told before and after each node that does work.
struct Observer {
  void* state;
  void (*before)(void* state);
  void (*after)(void* state, const void* node, const char* op, const char* name);
};

// It holds one model and one context. A function that returns a text returns null, or what went
// wrong.
struct Adapter {
  const char* version;
  // `folder` is where the backends lie, if they are libraries that must be loaded.
  const char* (*load_model)(const char* file, const char* folder, const Option* options,
                            size_t count);
  // Replaces the context by one that holds what was marked. With a null observer it has no
  // callback.
  const char* (*open_context)(int tokens, int threads, Observer* observer);
  const char* (*decode)(int32_t* tokens, int count);
  // Marks what the cache holds now, and goes back to it.
  void (*mark)();
  const char* (*rewind)();
  int (*vocabulary_size)();
  int64_t (*parameters)();
  // The logits of the last token that was decoded, or the embedding of them all.
  const float* (*outputs)(int* count);
  const char* (*cpu_features)();
  void (*describe)(const void* node, NodeFacts* facts);
  // Whether the model gives an embedding, and no tokens.
  bool (*embeds)();
};

}  // namespace bench::llama

extern "C" const bench::llama::Adapter* bench_llama_adapter();
