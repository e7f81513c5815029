#pragma once

#include "baselines/model/comparison.hpp"
#include "reports/document.hpp"
#include "reports/view.hpp"

namespace bench {

// A PyTorch model's modules, each with the time of all that runs inside it. Both are empty unless
// layers hold others and lend them their names, as "layer1" does to "layer1.0.conv1".

// Without the modules that take less than that share of the whole.
Tree module_tree(const Case& result, double least_share);

// With `failing_only`, just the modules that fail or hold one that does.
Tree module_tree(const Outcome& outcome, bool failing_only);

}  // namespace bench
