#pragma once

#include "harness/runtimes/models/analysis.hpp"
#include "harness/runtimes/worker.hpp"

namespace bench::ort {

inline constexpr const char* kLibraryName = "ONNX Runtime";

// A model on ONNX Runtime, in this process. Its profiler cannot be switched on again.
std::unique_ptr<Worker> make_worker(const CaseSpec& spec, models::ModelAnalysis analysis,
                                    int64_t warmup);

}  // namespace bench::ort
