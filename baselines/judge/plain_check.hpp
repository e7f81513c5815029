#pragma once

#include "baselines/model/comparison.hpp"

namespace bench {

// The times of the two sides' calls in their rehearsals, in order. Both have as many.
struct PlainTimes {
  std::vector<double> base{};
  std::vector<double> head{};
  // The part of the time in which their threads waited for a core.
  double contention = 0;
};

// Whether all calls show more of a slowdown than the first few, by the total's limit, or are too
// noisy to tell. That comes from costs that are rare or late, which short rounds would miss.
bool may_have_late_cost(const PlainTimes& rehearsal, double limit);

enum class Agreement : uint8_t {
  agrees,
  // For these two, more plain rounds must tell.
  looks_slower,
  looks_faster,
  // Plain rounds have proven the sharp ones wrong.
  contradicts,
};

struct PlainCheck {
  Agreement agreement = Agreement::agrees;
  // By the mean time of a call.
  Change total{};
};

// Holds the total of the sharp rounds to what a user would see. `base` and `head` are the plain
// rounds after the rehearsal, which take its place as soon as there are two: it was traced, and it
// was picked out for its disagreement.
PlainCheck check_against_plain(const Change& total, bool has_failed, const PlainTimes& rehearsal,
                               const Series& base, const Series& head, double alpha);

}  // namespace bench
