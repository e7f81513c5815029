#pragma once

#include "baselines/model/comparison.hpp"

namespace bench {

// Gives each failing layer, and a failing total, the functions whose time grew and the causes that
// the system's counts show. The sides are of one round in which the code was sampled.
void note_functions(const Samples& base, const Samples& head, Diff& found);

// The same for one benchmark of a suite, from a sampled run of it alone. It also names the modules
// of a model that is called inside.
void note_inside(const Samples& base, const Samples& head, Change& benchmark, Diff& found);

// From the slowest iterations of each side alone: the layer and the functions that make the head's
// slower.
void note_slow_requests(const Samples& base, const Samples& head, Change& change);

}  // namespace bench
