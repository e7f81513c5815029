#pragma once

#include "harness/runtimes/models/analysis.hpp"
#include "harness/runtimes/onnxruntime/session.hpp"

namespace bench::ort {

SessionSettings settings_of(const CaseSpec& spec);

models::ModelAnalysis analyse_model(const CaseSpec& spec);

// Its iterations are the runs after the first `skip`.
Case read_profile(const Path& file, size_t skip);

}  // namespace bench::ort
