#pragma once

#include <vector>

#include "baselines/model/samples.hpp"

namespace bench {

// Fixed loops that show how fast the machine is just now: one bound by memory, one by the core.
// Both run in the C library, so that no change to this program or its compiler alters them.
class Controls {
 public:
  Controls();

  // Adds one time per loop to the side.
  void measure_into(Samples& side) const;

 private:
  std::vector<char> block_;
};

}  // namespace bench
