#pragma once

#include "harness/cases/case_spec.hpp"
#include "harness/runtimes/models/outline.hpp"
#include "harness/runtimes/models/session.hpp"

namespace bench::models {

// How one input is filled. Reference builds fill theirs by the same plans, so what a plan gives
// must never change.
struct InputPlan {
  enum class Fill : uint8_t {
    // Seeded, from `low` up to but not including `high`.
    random,
    // All `low`.
    constant,
    // Rising from `low` along the last axis.
    positions,
    file,
  };

  Shape shape{};
  Fill fill = Fill::random;
  double low = 0;
  double high = 1;
  std::string file{};
  // What was assumed, for the user; empty if nothing was.
  std::string note{};

  bool operator==(const InputPlan&) const = default;
};

// The case once for each sample in the folders of its --input, in the order of their names. Without
// a folder it is the case itself.
std::vector<CaseSpec> sample_cases(const CaseSpec& spec, const std::vector<TensorInfo>& inputs);

// The plans to try for the inputs, the likeliest first. They follow the case's --shape, --input,
// --batch and --sequence, and guess the rest from names, types and the graph. Throws if an input
// cannot be guessed.
std::vector<std::vector<InputPlan>> guess_inputs(const std::vector<TensorInfo>& inputs,
                                                 const Outline& outline, const CaseSpec& spec);

std::vector<Shape> shapes_of(const std::vector<InputPlan>& plans);

// What is random is seeded by the input's name.
void fill_input(const TensorInfo& input, const InputPlan& plan, void* elements);

// Returns a digest of all their values.
std::string fill_inputs(ModelSession& session, const std::vector<InputPlan>& plans);

}  // namespace bench::models
