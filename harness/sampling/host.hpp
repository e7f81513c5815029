#pragma once

#include <functional>

#include "baselines/model/samples.hpp"
#include "harness/system/second_thread.hpp"

namespace bench {

// Runs both at once, and returns when both have ended.
using RunTogether =
    std::function<void(const std::function<void()>& first, const std::function<void()>& second)>;

// What sampling needs of the machine. A simulation, or a replay of recorded times, brings its own.
struct Host {
  // Seconds since any fixed moment.
  std::function<double()> clock;
  // Adds one time of each control loop to the side.
  std::function<void(Samples& side)> time_controls = [](Samples& /*side*/) {};
  unsigned seed = 0;
  RunTogether run_together = bench::run_together;
  // The CPU that a pair is bound from.
  std::function<int()> cpu = [] { return 0; };

  // Each gate begins at another of the user's requests.
  int64_t first_request() const { return seed % 1'000'000; }
};

Host this_host();

// Does the work again if bench was stopped meanwhile, as by Ctrl-Z. The spoilt attempt and the
// pause count on no clock of this_host().
void without_pauses(const std::function<void()>& work);

// Whether its rounds so far ran on more than one thread.
bool is_threaded(const Samples& side);

}  // namespace bench
