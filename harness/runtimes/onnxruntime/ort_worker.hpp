#pragma once

#include "harness/cases/case_spec.hpp"
#include "harness/runtimes/worker.hpp"

namespace bench::ort {

inline constexpr const char* kLibraryName = "ONNX Runtime";

// A model on ONNX Runtime, in this process. `analysis` is from analyse_model(). Its profiler cannot
// be switched on again, so all profiled turns must come first.
std::unique_ptr<Worker> make_worker(const CaseSpec& spec, const std::string& analysis,
                                    int64_t warmup);

}  // namespace bench::ort
