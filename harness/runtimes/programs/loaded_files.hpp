#pragma once

#include "harness/runtimes/programs/report.hpp"
#include "harness/runtimes/worker_spec.hpp"
#include "harness/system/process_image.hpp"

namespace bench {

// What a process of the user's command has loaded must be its own side's. These checks hold even
// where processes cannot be traced.

// The program ran, but on the other side's code or data.
class OtherSidesFiles : public WorkerFailure {
 public:
  using WorkerFailure::WorkerFailure;
};

// The real path of the folder that the command runs in.
Path own_folder(const WorkerSpec& spec);

// Both throw OtherSidesFiles.
void require_own_sources(const WorkerSpec& spec, const ProgramReport& report);
void require_own_data(const WorkerSpec& spec, const Path& file);

// Adds the build ids of the program and its libraries. Returns the names of those that were built
// in the command's own folder.
std::set<std::string> note_builds(const WorkerSpec& spec, const ProcessImage& image,
                                  CaseInfo& info);

// Throws if it is a reference, and loads other things than its baseline recorded.
void require_as_recorded(const WorkerSpec& spec, const CaseInfo& now,
                         const std::set<std::string>& rebuilt);

}  // namespace bench
