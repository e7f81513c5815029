#pragma once

#include "harness/runtimes/models/analysis.hpp"
#include "harness/runtimes/worker.hpp"

namespace bench::openvino {

models::ModelAnalysis analyse_model(const CaseSpec& spec);

// A model on OpenVINO, in this process.
std::unique_ptr<Worker> make_worker(const CaseSpec& spec, const models::ModelAnalysis& analysis,
                                    int64_t warmup);

}  // namespace bench::openvino
