#pragma once

#include <functional>

#include "baselines/model/samples.hpp"
#include "harness/system/threads.hpp"

namespace bench {

// See run_together.
using RunTogether = std::function<void(size_t count, const std::function<void(size_t at)>& work)>;

// What sampling needs of the machine. A simulation, or a replay of recorded times, brings its own.
struct Host {
  // Seconds since any fixed moment.
  std::function<double()> clock;
  // Adds one time of each control loop to the side.
  std::function<void(Samples& side)> time_controls = [](Samples& /*side*/) {};
  unsigned seed = 0;
  RunTogether run_together = bench::run_together;
  // The CPUs that pairs are bound from, one for each pair that the machine can run at a time.
  std::function<std::vector<int>()> cpus = [] { return std::vector{0}; };

  int cpu() const { return cpus().at(0); }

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
