#pragma once

#include "harness/runtimes/models/inputs.hpp"

namespace bench::models {

// Runs the model on each sample's inputs, or on several draws of them if there is one sample. Slow
// models get fewer. The values depend only on an input's place and plan, and a batch begins with
// those of a batch of one. It overwrites the session's inputs.
std::vector<Probe> take_probes(ModelSession& session,
                               const std::vector<std::vector<InputPlan>>& samples, int64_t batch);

}  // namespace bench::models
