// Compiled on the user's machine, against the headers of the llama.cpp under test. It calls nothing
// in the C++ library, whose version in the worker may not be the compiler's.
#include "adapter.hpp"

#include <ggml-backend.h>
#include <llama.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace bench::llama {
namespace {

llama_model* model = nullptr;
llama_context* context = nullptr;
llama_context_params context_options;
std::array<char, 2048> complaint{};
std::array<char, 1024> features{};
int marked_tokens = 0;
// Kept only for a cache that cannot be cut back, as that of a recurrent model.
uint8_t* marked_state = nullptr;
size_t marked_bytes = 0;

bool same(const char* a, const char* b) { return std::strcmp(a, b) == 0; }

template <size_t Size>
const char* append(std::array<char, Size>& text, const char* more) {
  return std::strncat(text.data(), more, Size - 1 - std::strlen(text.data()));
}

void note_error(ggml_log_level level, const char* text, void* /*state*/) {
  if (level == GGML_LOG_LEVEL_ERROR) append(complaint, text);
}

bool read_value(const char* text, bool& value) {
  value = same(text, "on") || same(text, "true") || same(text, "1");
  return value || same(text, "off") || same(text, "false") || same(text, "0");
}

bool read_value(const char* text, uint32_t& value) {
  char* end = nullptr;
  value = static_cast<uint32_t>(std::strtoul(text, &end, 10));
  return *end == 0 && value > 0 && *text != '-';
}

bool read_value(const char* text, ggml_type& value) {
  for (int type = 0; type < GGML_TYPE_COUNT; ++type) {
    value = static_cast<ggml_type>(type);
    if (ggml_type_name(value) != nullptr && same(ggml_type_name(value), text)) return true;
  }
  return false;
}

// A switch at first, and later one of auto (-1), off and on.
bool set_flash_attention(auto& options, const char* text) {
  if constexpr (requires { options.flash_attn_type; }) {
    bool is_on = false;
    const bool is_auto = same(text, "auto");
    if (!is_auto && !read_value(text, is_on)) return false;
    options.flash_attn_type =
        static_cast<decltype(options.flash_attn_type)>(is_auto ? -1 : int{is_on});
    return true;
  } else {
    return read_value(text, options.flash_attn);
  }
}

bool apply(const Option& option, auto& loading) {
  const auto [key, value] = option;
  if (same(key, "flash_attn")) return set_flash_attention(context_options, value);
  if (same(key, "type_k")) return read_value(value, context_options.type_k);
  if (same(key, "type_v")) return read_value(value, context_options.type_v);
  if (same(key, "n_ubatch")) return read_value(value, context_options.n_ubatch);
  if (same(key, "n_ctx")) return read_value(value, context_options.n_ctx);
  if constexpr (requires { loading.use_mmap; }) {
    if (same(key, "mmap")) return read_value(value, loading.use_mmap);
  }
  if constexpr (requires { loading.load_mode; }) {
    using Mode = decltype(loading.load_mode);
    if (bool maps = false; same(key, "mmap") && read_value(value, maps)) {
      loading.load_mode = maps ? Mode::LLAMA_LOAD_MODE_MMAP : Mode::LLAMA_LOAD_MODE_NONE;
      return true;
    }
  }
  if constexpr (requires { loading.use_extra_bufts; }) {
    if (same(key, "repack")) return read_value(value, loading.use_extra_bufts);
  }
  return false;
}

// Where they are not the library's. llama-bench left flash attention off until late in May 2026,
// which is some time before the library got `load_mode`.
void take_defaults_of_llama_bench(const auto& loading) {
  constexpr long kFirstWithAutomaticFlash = 9437;
  context_options.swa_full = false;
  if (!requires { loading.load_mode; } &&
      std::strtol(BENCH_LLAMA_VERSION, nullptr, 10) < kFirstWithAutomaticFlash)
    set_flash_attention(context_options, "off");
}

const char* load_model(const char* file, const char* folder, const Option* options, size_t count) {
  llama_log_set(note_error, nullptr);
  if (ggml_backend_dev_by_type(GGML_BACKEND_DEVICE_TYPE_CPU) == nullptr)
    ggml_backend_load_all_from_path(folder);
  llama_backend_init();
  static ggml_backend_dev_t no_device = nullptr;
  llama_model_params loading = llama_model_default_params();
  loading.devices = &no_device;
  loading.n_gpu_layers = 0;
  context_options = llama_context_default_params();
  context_options.n_ctx = 0;
  take_defaults_of_llama_bench(loading);
  // A quantised cache of values works only with flash attention.
  for (size_t at = 0; at < count; ++at) {
    if (same(options[at].key, "type_v") && std::strchr(options[at].value, 'q') != nullptr)
      set_flash_attention(context_options, "on");
  }
  complaint[0] = 0;
  for (size_t at = 0; at < count; ++at) {
    if (apply(options[at], loading)) continue;
    std::snprintf(complaint.data(), complaint.size(),
                  "this build does not take --runtime-option %s=%s", options[at].key,
                  options[at].value);
    return complaint.data();
  }
  model = llama_model_load_from_file(file, loading);
  return model == nullptr ? complaint.data() : nullptr;
}

// By a key of the model's architecture, such as "bert.pooling_type". Empty if it has none.
std::array<char, 128> model_fact(const char* key) {
  std::array<char, 128> name{};
  std::array<char, 128> value{};
  llama_model_meta_val_str(model, "general.architecture", name.data(), name.size());
  llama_model_meta_val_str(model, append(name, key), value.data(), value.size());
  return value;
}

bool embeds() {
  const auto pooling = model_fact(".pooling_type");
  return same(model_fact(".attention.causal").data(), "false") ||
         (pooling[0] != 0 && !same(pooling.data(), "0"));
}

const float* outputs(int* count) {
  if (!embeds()) {
    *count = llama_vocab_n_tokens(llama_model_get_vocab(model));
    return llama_get_logits_ith(context, -1);
  }
  *count = llama_pooling_type(context) == LLAMA_POOLING_TYPE_RANK ? 1 : llama_model_n_embd(model);
  return llama_pooling_type(context) == LLAMA_POOLING_TYPE_NONE
             ? llama_get_embeddings_ith(context, -1)
             : llama_get_embeddings_seq(context, 0);
}

bool at_node(ggml_tensor* node, bool asks, void* state) {
  const auto* observer = static_cast<Observer*>(state);
  if (!asks) {
    observer->after(observer->state, node, ggml_op_desc(node), node->name);
    return true;
  }
  const ggml_op op = node->op;
  if (observer->before == nullptr || op == GGML_OP_NONE || op == GGML_OP_VIEW ||
      op == GGML_OP_RESHAPE || op == GGML_OP_PERMUTE || op == GGML_OP_TRANSPOSE)
    return false;
  observer->before(observer->state);
  return true;
}

void save_state() {
  marked_bytes = llama_state_seq_get_size(context, 0);
  marked_state = static_cast<uint8_t*>(std::malloc(marked_bytes));
  marked_bytes = llama_state_seq_get_data(context, marked_state, marked_bytes, 0);
}

const char* rewind() {
  if (llama_get_memory(context) == nullptr) return nullptr;
  if (marked_tokens > 0 && marked_state == nullptr)
    return llama_memory_seq_rm(llama_get_memory(context), 0, marked_tokens, -1)
               ? nullptr
               : "its cache cannot be cut back";
  llama_memory_clear(llama_get_memory(context), false);
  const bool is_back =
      marked_tokens == 0 || llama_state_seq_set_data(context, marked_state, marked_bytes, 0) > 0;
  return is_back ? nullptr : "its cache cannot be restored";
}

// Older builds have no hybrid models, and no function to ask.
bool keeps_one_state(const auto* loaded) {
  if constexpr (requires { llama_model_is_hybrid(loaded); }) {
    if (llama_model_is_hybrid(loaded)) return true;
  }
  return llama_model_is_recurrent(loaded);
}

void mark() {
  if (llama_get_memory(context) == nullptr) return;
  marked_tokens = llama_memory_seq_pos_max(llama_get_memory(context), 0) + 1;
  if (marked_tokens > 0 && keeps_one_state(model)) save_state();
}

const char* open_context(int tokens, int threads, Observer* observer) {
  const bool is_carried = marked_tokens > 0 && marked_state == nullptr;
  if (is_carried) {
    if (const char* fault = rewind()) return fault;
    save_state();
  }
  llama_free(context);
  llama_context_params options = context_options;
  if (options.n_ctx < static_cast<uint32_t>(tokens)) options.n_ctx = static_cast<uint32_t>(tokens);
  options.n_batch = options.n_ctx;
  options.embeddings = embeds();
  // Each token attends to all the others, so they cannot be read in parts.
  if (options.embeddings) options.n_ubatch = options.n_batch;
  options.n_threads = options.n_threads_batch = threads;
  options.cb_eval = observer == nullptr ? nullptr : at_node;
  options.cb_eval_user_data = observer;
  context = llama_init_from_model(model, options);
  const char* fault = context == nullptr ? complaint.data() : rewind();
  if (is_carried) {
    std::free(marked_state);
    marked_state = nullptr;
  }
  return fault;
}

const char* decode(int32_t* tokens, int count) {
  if (llama_decode(context, llama_batch_get_one(tokens, count)) != 0)
    return append(complaint, "llama_decode failed");
  llama_synchronize(context);
  return nullptr;
}

const char* cpu_features() {
  auto* const cpu =
      ggml_backend_dev_backend_reg(ggml_backend_dev_by_type(GGML_BACKEND_DEVICE_TYPE_CPU));
  const auto list = reinterpret_cast<ggml_backend_get_features_t>(
      ggml_backend_reg_get_proc_address(cpu, "ggml_backend_get_features"));
  features[0] = 0;
  for (const auto* feature = list == nullptr ? nullptr : list(cpu);
       feature != nullptr && feature->name != nullptr; ++feature) {
    if (features[0] != 0) append(features, " ");
    append(features, feature->name);
  }
  return features.data();
}

const ggml_tensor& whole_of(const ggml_tensor& tensor) {
  return tensor.view_src == nullptr ? tensor : *tensor.view_src;
}

TensorFacts facts_of(const ggml_tensor& tensor) {
  const ggml_tensor& whole = whole_of(tensor);
  const bool is_cache = std::strncmp(whole.name, "cache_", 6) == 0;
  const bool is_weight = whole.buffer != nullptr && ggml_backend_buffer_get_usage(whole.buffer) ==
                                                        GGML_BACKEND_BUFFER_USAGE_WEIGHTS;
  const int64_t rows = tensor.ne[1] * tensor.ne[2] * tensor.ne[3];
  return {whole.name,
          ggml_type_name(tensor.type),
          {tensor.ne[0], tensor.ne[1], tensor.ne[2], tensor.ne[3]},
          rows * tensor.ne[0] * static_cast<int64_t>(ggml_type_size(tensor.type)) /
              ggml_blck_size(tensor.type),
          is_weight,
          is_cache ? whole.name : nullptr,
          is_cache ? static_cast<int64_t>(ggml_nbytes(&whole)) : 0};
}

// The scheduler does not tell. It gives a node to the first accelerator that can take it and its
// buffers.
const char* backend_of(const ggml_tensor& node) {
  for (size_t at = 0; at < ggml_backend_dev_count(); ++at) {
    auto* const device = ggml_backend_dev_get(at);
    bool takes = ggml_backend_dev_type(device) == GGML_BACKEND_DEVICE_TYPE_ACCEL &&
                 ggml_backend_dev_supports_op(device, &node);
    for (const ggml_tensor* source : node.src) {
      if (source != nullptr && whole_of(*source).buffer != nullptr)
        takes = takes && ggml_backend_dev_supports_buft(
                             device, ggml_backend_buffer_get_type(whole_of(*source).buffer));
    }
    if (takes) return ggml_backend_dev_name(device);
  }
  return "CPU";
}

void describe(const void* handle, NodeFacts* facts) {
  const auto& node = *static_cast<const ggml_tensor*>(handle);
  *facts = {backend_of(node), nullptr, facts_of(node), {}, 0};
  for (const ggml_tensor* source : node.src) {
    if (source == nullptr || facts->source_count == kMostSources) continue;
    const TensorFacts& added = facts->sources[facts->source_count++] = facts_of(*source);
    if (added.is_weight && !ggml_backend_buffer_is_host(whole_of(*source).buffer))
      facts->repacked = ggml_backend_buffer_name(whole_of(*source).buffer);
  }
}

}  // namespace
}  // namespace bench::llama

const bench::llama::Adapter* bench_llama_adapter() {
  using namespace bench::llama;
  static const Adapter kAdapter = {
      BENCH_LLAMA_VERSION,
      load_model,
      open_context,
      decode,
      mark,
      bench::llama::rewind,
      [] { return llama_vocab_n_tokens(llama_model_get_vocab(model)); },
      [] { return static_cast<int64_t>(llama_model_n_params(model)); },
      outputs,
      cpu_features,
      describe,
      embeds};
  return &kAdapter;
}
