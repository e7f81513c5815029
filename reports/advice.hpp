#pragma once

#include "baselines/judge/findings.hpp"
#include "reports/document.hpp"

namespace bench {

// What is wrong, where, and what to try.
std::string finding_text(const Finding& finding, const CaseInfo& info);

// Empty for a case without findings.
Document advice(const Case& own, const Result& result);

}  // namespace bench
