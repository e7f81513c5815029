// llama.cpp with nothing around it, as a peer for tests/benchmarks/turns.py: bare_loop MODEL PROMPT
// GENERATE

#include <llama.h>

#include <chrono>
#include <iostream>
#include <string>
#include <vector>

int main(int /*count*/, char** words) {
  const int prompt = std::stoi(words[2]);
  const int generate = std::stoi(words[3]);
  llama_log_set([](ggml_log_level /*level*/, const char* /*text*/, void* /*state*/) {}, nullptr);
  ggml_backend_load_all();
  llama_model* const model = llama_model_load_from_file(words[1], llama_model_default_params());
  llama_context_params options = llama_context_default_params();
  options.n_ctx = static_cast<uint32_t>(prompt + generate);
  options.n_threads = options.n_threads_batch = 1;
  // As llama-bench of build 9222 has it.
  options.flash_attn_type = LLAMA_FLASH_ATTN_TYPE_DISABLED;
  llama_context* const context = llama_init_from_model(model, options);
  std::vector<llama_token> tokens(static_cast<size_t>(prompt), 1);
  std::cout << "ready" << '\n' << std::flush;
  for (std::string line; std::getline(std::cin, line);) {
    llama_memory_clear(llama_get_memory(context), false);
    const auto start = std::chrono::steady_clock::now();
    for (int step = 0; step <= generate; ++step) {
      llama_decode(context, llama_batch_get_one(tokens.data(), step == 0 ? prompt : 1));
      llama_synchronize(context);
    }
    std::cout << std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count() << '\n'
              << std::flush;
  }
}
