#pragma once

#include "baselines/model/samples.hpp"

namespace bench {

// Whether some iterations lack some row, as in a trace with an optimiser on every fourth step.
bool has_uneven_rows(const Samples& side);

double share_of_iterations(const Samples& side, size_t row);

// Turns such rows' times per call into times per iteration, by the share of iterations that have
// them. Where the sides' shares differ by no more than one call a run, which the place where a
// recording ends can decide, both get the smaller. So do the shapes of a layer that has several: a
// side that met more large requests is not slower.
void weigh_by_shares(Samples& base, Samples& head);

}  // namespace bench
