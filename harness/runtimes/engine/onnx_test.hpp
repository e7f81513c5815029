#pragma once

#include "harness/cases/case_spec.hpp"
#include "harness/engine/registry.hpp"

namespace bench {

// Runs model.onnx on each test_data_set_*/ of the folder, and describes each output that differs.
// `spec` gives the backend, threads and modes. Throws if the model is unsupported.
std::vector<std::string> run_onnx_test(const Path& folder, const CaseSpec& spec,
                                       const Registry& registry);

}  // namespace bench
