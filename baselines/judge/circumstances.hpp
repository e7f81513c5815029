#pragma once

#include "baselines/model/comparison.hpp"

namespace bench {

// What the judge must know beside the samples. It is told before it decides, and nothing changes a
// verdict afterwards.
struct Circumstances {
  // What was not checked. A gap could hide a regression, and a note could not.
  std::vector<Reason> gaps{};
  std::vector<Reason> notes{};
  // The names of the data files, such as weights, that the sides read in other versions.
  std::vector<std::string> changed_data{};
  // The best time of the base's total when it was recorded on this kind of machine, if the base may
  // use files that are not kept with it. Otherwise 0.
  double recorded_ns = 0;
  // Whether each iteration does the same work on several threads, by the wall clock. One that takes
  // much longer than another has then lost a core to another job.
  bool may_lose_cores = false;
  // Whether the budget allows no further round.
  bool is_last_look = false;
  // Whether an earlier look failed the case, so that this one only names culprits.
  bool has_failed = false;
};

}  // namespace bench
