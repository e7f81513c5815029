#pragma once

#include "harness/cases/judge_options.hpp"
#include "harness/runtimes/worker_spec.hpp"

namespace bench {

// For two sides that are the user's programs, each in a tree of its own. Runs each once, untimed,
// and throws WorkerFailure if one uses what is the other's, or if neither uses anything of its own.
// Where processes cannot be traced, it says so among the options' notes.
void audit_sides(const WorkerSpec& base, const WorkerSpec& head, JudgeOptions& options);

// What a kept program takes from today's folder, and the programs that it starts from outside the
// system's: their digests, by their paths from `folder`.
Strings files_not_kept(const WorkerSpec& reference, const Path& folder, double timeout);

// Throws if one of those has changed, and so would reach both sides.
void require_unchanged(const Strings& files, const Path& folder);

}  // namespace bench
