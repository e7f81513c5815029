#pragma once

#include "harness/cases/case_spec.hpp"
#include "harness/runtimes/worker.hpp"

namespace bench::llama {

// All the parts of a split file, or else the one. Throws if one is missing or is no GGUF file.
std::vector<Path> model_files(const Path& model);

// A model on llama.cpp, in this process. `digest` is that of its files.
std::unique_ptr<Worker> make_worker(const CaseSpec& spec, const std::string& digest,
                                    int64_t warmup);

}  // namespace bench::llama
