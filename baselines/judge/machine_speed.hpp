#pragma once

#include "baselines/model/samples.hpp"

namespace bench {

// The control that times two cores' answering each other. It tells how they lie, not how busy they
// are: a host moves virtual cores between shared and separate caches for minutes at a time, and
// each placement is the better one for some layers. The text is its key in stored baselines.
inline constexpr const char* kCoreLatencyControl = "handover";

// How much less the machine favoured the head than the base, as a factor of at least 1.
double machine_slowdown_of(const Samples& base, const Samples& head);

// How much more it did, as when the base was recorded in a slow spell.
double machine_speedup_of(const Samples& base, const Samples& head);

}  // namespace bench
