#pragma once

#include "baselines/model/comparison.hpp"
#include "reports/document.hpp"

namespace bench {

// The default report: a line for each case, and for a failure its cause, a command that reproduces
// it and the way to accept it.
Document summary_document(const Comparison& comparison);

// The same for a comment or a job's summary, within `room`.
std::string write_summary_markdown(const Comparison& comparison, size_t room = kMostMarkdown);

}  // namespace bench
