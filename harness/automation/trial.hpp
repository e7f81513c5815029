#pragma once

#include "harness/cases/case_spec.hpp"
#include "harness/engine/registry.hpp"

namespace bench {

// What one round of a case shows about gating it.
struct Trial {
  CaseSpec spec;
  CaseInfo info{};
  double iteration_ms = 0;
  // The model and its weights.
  std::vector<Path> model_files{};
  // See ReferenceBuild::python.
  std::string python{};
  // Estimates, for a quiet machine like this one.
  double gate_seconds = 0;
  double recording_seconds = 0;

  bool measures_metrics() const;

  // Seconds that leave room for a noisy night; never under the default budget.
  int64_t budget() const;
};

// Throws if the case does not run.
Trial try_case(const CaseSpec& spec, const Registry& registry);

}  // namespace bench
