#pragma once

#include <vector>

#include "baselines/store/store.hpp"
#include "harness/traces/reader.hpp"

namespace bench {

// Calls `read` with each file, or with each file in a folder. One in a folder that is no trace or
// result at all is skipped; returns a warning for those. A folder that has files of its own is
// searched further only `with_subfolders`.
std::vector<std::string> read_each_file(const std::vector<Path>& paths, bool with_subfolders,
                                        const std::function<void(const Path&)>& read);

// One side per case, with one round from each file. Measured
// cases go by their ids; the host's part of every trace is one case, and the device's another.
std::vector<Samples> load_sides(const std::vector<Path>& paths, const TraceOptions& options);

// Gives the sides the ids under which they are stored. A trace has none without a `name`.
void name_sides(std::vector<Samples>& sides, const std::string& name);

// How to judge the saved runs of that id.
using PolicyOf = std::function<Policy(const std::string& id)>;

// A case that only one side has gets no verdict.
Comparison compare_sides(std::vector<Samples> base, std::vector<Samples> head,
                         const PolicyOf& policy_of);

// A part of a trace that has a baseline, and that these sides lack, gets no verdict.
Comparison gate_sides(const Store& store, const std::vector<Samples>& sides,
                      const PolicyOf& policy_of);

}  // namespace bench
