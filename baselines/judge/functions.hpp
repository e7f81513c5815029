#pragma once

#include "baselines/model/comparison.hpp"

namespace bench {

// Gives each failing layer, and a failing total, the functions whose time grew and the causes that
// the system's counts show. The sides are of one round in which the code was sampled.
void note_functions(const Samples& base, const Samples& head, Diff& found);

}  // namespace bench
