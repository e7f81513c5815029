#pragma once

#include <string>
#include <vector>

#include "baselines/judge/matching.hpp"
#include "baselines/judge/quantities.hpp"
#include "baselines/model/reasons.hpp"

namespace bench {

// What differs between the sides as a whole: machine, ISA, threads, libraries, compiler, settings.
std::vector<Cause> describe_differences(const CaseInfo& base, const CaseInfo& head,
                                        const std::vector<std::string>& changed_data = {});

// What differs for one layer, the likeliest cause first, followed by the differences of the whole.
std::vector<Cause> layer_causes(const CaseInfo& base, const CaseInfo& head, const Match& match);

// How the two kinds of machine differ; empty if they are the same or one is unknown.
std::vector<Cause> machine_differences(const Environment& base, const Environment& head);

// Gives each operator that fails without a failing layer its worst ones.
void name_worst_layers(const std::vector<Quantity>& quantities, Diff& found);

// Gives a failing time of tokens the layers of its phase that added most, be they new or old.
void name_layers_of_phases(Diff& found);

}  // namespace bench
