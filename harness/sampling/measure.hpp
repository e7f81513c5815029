#pragma once

#include "harness/cases/case_spec.hpp"
#include "harness/engine/registry.hpp"
#include "harness/system/progress.hpp"

namespace bench {

struct RunLength {
  int64_t iterations = 15;
  int64_t warmup = 3;
  // Whether it goes on to compute the probes by which a sweep compares outputs.
  bool has_probes = false;
};

// One round of the case; without probes, the engine's is in this process. A second case is the part
// of a device.
Result measure_case(const CaseSpec& spec, const Registry& registry, const RunLength& length,
                    const Progress& progress = no_progress);

}  // namespace bench
