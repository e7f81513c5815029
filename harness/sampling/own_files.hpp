#pragma once

#include "harness/runtimes/worker_spec.hpp"
#include "harness/sampling/footprint.hpp"

namespace bench {

// For two sides that are the user's programs, each in a tree of its own. Throws WorkerFailure if
// one used what is the other's in its rehearsal, or if neither used anything of its own.
void require_own_files(const WorkerSpec& base, const WorkerSpec& head, const Footprints& sides);

// What a kept program takes from today's folder, and the programs that it starts from outside the
// system's: their digests, by their paths from `folder`.
Strings files_not_kept(const WorkerSpec& reference, const Path& folder, double timeout);

// Throws if one of those has changed, and so would reach both sides.
void require_unchanged(const Strings& files, const Path& folder);

}  // namespace bench
