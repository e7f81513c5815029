#pragma once

#include <array>
#include <cstdint>

#include "base/spelling.hpp"

namespace bench {

enum class OutputsVerdict : uint8_t { unchecked, same, different, not_finite };

inline constexpr std::array<Named<OutputsVerdict>, 4> kOutputsVerdicts = {
    {{"unchecked", OutputsVerdict::unchecked},
     {"same", OutputsVerdict::same},
     {"different", OutputsVerdict::different},
     {"not_finite", OutputsVerdict::not_finite}}};

// What the two sides computed.
struct OutputsCheck {
  OutputsVerdict verdict = OutputsVerdict::unchecked;
  // The largest error, and the largest allowed, as fractions of the base's largest value. The first
  // is 0 where the outputs' shapes differ.
  double difference = 0;
  double tolerance = 0;
  bool fails = false;
};

}  // namespace bench
