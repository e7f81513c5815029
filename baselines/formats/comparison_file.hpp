#pragma once

#include "baselines/formats/format.hpp"
#include "baselines/model/comparison.hpp"

namespace bench {

inline constexpr Format kComparisonFormat{
    .name = "bench-comparison", .version = 1, .holds_outside_text = true};

enum class RawSamples : uint8_t { without, with };

// The file holds sentences where a comparison holds values, and these make them.
struct Wording {
  std::string (*cause)(const Cause&);
  std::string (*reason)(const Reason&);
  std::string (*summary)(const Outcome&);
  std::vector<std::string> (*not_checked)(const Outcome&);
  std::vector<std::string> (*warnings)(const Outcome&);
};

std::string comparison_text(const Comparison& comparison, RawSamples raw, const Wording& wording);
Comparison read_comparison(const Json& document, const std::string& origin);

}  // namespace bench
