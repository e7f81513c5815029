#pragma once

#include "harness/gate/files.hpp"

// Early releases saved coarser rows for a trace. A trace that is set against such a file must
// be read in the same way, and only this adapter decides that.
namespace bench {

// Those that suit the stored baseline of that name; none if today's do.
std::optional<TraceOptions> options_of_older_baseline(const Store& store, const std::string& name,
                                                      TraceOptions options);

// The base and the head. Standard input cannot be read again.
std::array<std::vector<Samples>, 2> load_alike(const std::array<Path, 2>& paths,
                                               std::array<TraceOptions, 2> options);

}  // namespace bench
