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

// How different outputs differ.
enum class OutputsChange : uint8_t { values, text, shape, vanished, unrepeated };

inline constexpr std::array<Named<OutputsChange>, 5> kOutputsChanges = {
    {{"values", OutputsChange::values},
     {"text", OutputsChange::text},
     {"shape", OutputsChange::shape},
     {"vanished", OutputsChange::vanished},
     {"unrepeated", OutputsChange::unrepeated}}};

// What the two sides computed.
struct OutputsCheck {
  OutputsVerdict verdict = OutputsVerdict::unchecked;
  // The largest error, and the largest allowed, as fractions of the base's largest value. The first
  // is 0 where the outputs' shapes differ.
  double difference = 0;
  double tolerance = 0;
  bool fails = false;
  OutputsChange change = OutputsChange::values;
};

}  // namespace bench
