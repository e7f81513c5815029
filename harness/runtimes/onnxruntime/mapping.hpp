#pragma once

#include "baselines/model/result.hpp"
#include "harness/runtimes/models/outline.hpp"

namespace bench::ort {

using models::Outline;
using models::OutlineNode;

// What each of the optimised nodes is in the model's own terms: its name, members, operations and
// kind. A conversion has no members, and a name that is made from its neighbour's. Releases fuse
// and rename differently, and their rows can be compared only through the nodes of the model that
// they share.
std::vector<Row> trace_origins(const Outline& model, const Outline& optimised);

}  // namespace bench::ort
