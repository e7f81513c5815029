#pragma once

#include <span>

#include "baselines/judge/findings.hpp"
#include "baselines/model/aggregate.hpp"

namespace bench {

// A layer that a runtime could merge with its neighbours, and the part of its time that this would
// save.
struct Fusable {
  Finding::Kind kind;
  const LayerStats* layer;
  double saved_share;
};

// `layers` are in the order of execution.
std::vector<Fusable> fusable_layers(const CaseInfo& info, std::span<const LayerStats> layers);

// The one operation of the model that a row does, or else its operator.
const std::string& operation_of(const Row& row);

bool is_operation(const Row& row, std::initializer_list<std::string_view> names);

}  // namespace bench
