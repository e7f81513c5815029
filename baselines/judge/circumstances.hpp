#pragma once

#include <map>

#include "baselines/model/comparison.hpp"

namespace bench {

// A row, a metric or the outputs. The last two are at the level of the total.
using Suspect = std::pair<Level, std::string>;

// What the judge must know beside the samples. It is told before it decides, and nothing changes a
// verdict afterwards.
struct Circumstances {
  // What was not checked. A gap could hide a regression, and a note could not.
  std::vector<Reason> gaps{};
  std::vector<Reason> notes{};
  // Where more rounds can be had: how many fresh ones must confirm a suspect before it fails.
  size_t confirming_rounds = 0;
  // Whether some rounds were forks of one process. They share its layout in memory, which can make
  // them all some percent slower. A suspect's fresh rounds are no such forks.
  bool has_forks = false;
  // How many rounds there were when each became a suspect.
  std::map<Suspect, size_t> suspects{};
  // The best time of the base's total when it was recorded on this kind of machine, if the base may
  // use files that are not kept with it. Otherwise 0.
  double recorded_ns = 0;
  // Whether the budget allows no further round.
  bool is_last_look = false;
};

}  // namespace bench
