#pragma once

#include "baselines/model/comparison.hpp"
#include "baselines/model/reasons.hpp"

namespace bench {

// "threads: 2 -> 1"
std::string cause_text(const Cause& cause);
std::vector<std::string> cause_texts(const std::vector<Cause>& causes);

// Those of this row alone, without the differences of the whole case.
std::vector<std::string> own_cause_texts(const Change& change, const Outcome& outcome);

// Full sentences: what stands in the way of a verdict, and what would remove it.
std::string reason_text(const Reason& reason);

// All that was asked for of the case and not judged, beginning with the reason for its verdict.
std::vector<std::string> not_checked_texts(const Outcome& outcome);

// The case's warnings, and one if its outputs differ without failing it.
std::vector<std::string> warning_texts(const Outcome& outcome);

// Empty unless the outputs differ.
std::string outputs_text(const OutputsCheck& outputs);

// What it means that a reference build was made again, with these differences from the original.
std::string substitute_text(const std::vector<std::string>& differences);

}  // namespace bench
