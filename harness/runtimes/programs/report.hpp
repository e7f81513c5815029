#pragma once

#include "baselines/formats/format.hpp"
#include "baselines/model/result.hpp"
#include "harness/runtimes/worker.hpp"

namespace bench {

struct ProgramReport {
  Case result{};
  // The paths that its own code came from, and those of the other files that it read.
  std::vector<std::string> sources{};
  std::vector<std::string> data{};
  // The version of the Python that ran it; empty for a native program.
  std::string python{};
  std::vector<PythonSample> samples{};
  // Of the largest child that has ended.
  int64_t child_peak_bytes = 0;
};

// A program's reply to "finish", as docs/formats.md gives it. Its spans are nested
// here, and the time that none of them covers becomes a row. Throws if the reply cannot be true.
ProgramReport read_program_report(const Json& report);

// Only the part of such a reply that says what the program loaded and read. It adds to `read`.
void read_loaded(const Json& report, ProgramReport& read);

std::vector<PythonSample> read_python_samples(const Json& stacks);

}  // namespace bench
