#pragma once

#include "harness/gate/reference.hpp"

namespace bench {

// A value that is not kept reaches both sides of a pair, which then cannot show what it costs. If
// one has changed, this runs the reference alone, against its own recorded times. Returns why it
// cannot be believed, or else adds to the paired outcome what was and what was not checked.
Reason hold_to_record(const Baseline& baseline, const Reference& reference, JudgeOptions options,
                      Outcome& paired);

}  // namespace bench
