#pragma once

#include "baselines/judge/matching.hpp"
#include "baselines/model/comparison.hpp"

namespace bench {

// The functions in the matched rows whose time grew beyond the noise of sampling, the most first.
// Each side is scaled to its time in `change`. Growth that is spread over many callees is their
// caller's.
std::vector<FunctionChange> functions_that_grew(const CaseInfo& base, const CaseInfo& head,
                                                const Match& match, const Change& change);

// "step (p.py)" for "step (p.py:12)". An edit moves the lines, so the sides are matched without.
std::string without_line(const std::string& frame);

}  // namespace bench
