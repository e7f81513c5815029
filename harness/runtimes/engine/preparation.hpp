#pragma once

#include <memory>
#include <optional>

#include "harness/cases/case_spec.hpp"
#include "harness/engine/prepared.hpp"
#include "harness/engine/registry.hpp"
#include "harness/engine/verify.hpp"
#include "harness/runtimes/runtime.hpp"

namespace bench {

// The case's network or model after the rewrites that it asks for, but not calibrated.
Graph build_graph(const CaseSpec& spec, const Registry& registry);

// The inference of its storage types, as MXNet logs it.
std::string storage_log(const CaseSpec& spec, const Registry& registry);

// Throws if the case names something unknown or cannot fit this machine, and Unsupported if the CPU
// or the backend cannot serve it. Allocates no tensor.
void require_runnable(const CaseSpec& spec, const Registry& registry, const ResourceNeeds& needs);

// Checks the case as above. For int8 it runs the network once in f32, to learn its ranges.
Prepared prepare(const CaseSpec& spec, const Registry& registry, const ResourceNeeds& needs = {});

// The same for a graph that stands in for the case's own.
Prepared prepare(Graph graph, const CaseSpec& spec, const Registry& registry,
                 const ResourceNeeds& needs = {});

// Checks each layer of the case, and under --fuse or --dtype also its outputs.
std::vector<LayerCheck> verify_with_outputs(CaseSpec spec, const Registry& registry);

}  // namespace bench
