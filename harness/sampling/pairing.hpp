#pragma once

#include "baselines/model/comparison.hpp"
#include "harness/sampling/footprint.hpp"

namespace bench {

// How the workers of a round are run. As it stands here, it suits a worker on its own.
struct Pairing {
  Overlap overlap = Overlap::turns;
  // Else by the wall clock. See Capabilities::has_own_time.
  bool by_own_time = false;
  // Else they are bound to one core, or a model's threads to one each.
  bool on_all_cores = false;
  Threads threads = Threads::as_configured;
  bool starts_together = false;
  // How many rounds may run at once, each on a core of its own.
  size_t parallel_rounds = 1;

  bool operator==(const Pairing&) const = default;
};

// As a user would run them.
inline constexpr Pairing kPlainPairing{
    .overlap = Overlap::apart, .on_all_cores = true, .threads = Threads::users_own};

// What the user's options and the machine allow.
struct PairingLimits {
  bool may_overlap = true;
  bool may_start_together = true;
  // For rounds that run at once.
  size_t cores = 1;
  double memory_bytes = 0;
  // Whether each side has a version of its own of the user's files, as in a pull request.
  bool has_two_versions = false;
  // Whether the base ran before, and so may have done its first run's work then.
  bool base_is_kept = false;
};

struct PairingChoice {
  Pairing pairing{};
  std::vector<Reason> reasons{};
  // What no rounds can measure. See Circumstances.
  std::vector<Reason> gaps{};
  std::vector<Reason> notes{};
};

// The sharpest pairing that changes nothing which the rehearsals showed. It is a pure function.
PairingChoice choose_pairing(const Footprints& sides, const PairingLimits& limits);

// For a suite of benchmarks, that is the sharpest that any of them may have. This chooses for one,
// from a plain run of it.
Pairing choose_benchmark_pairing(const Pairing& of_suite, const BenchmarkRun& base,
                                 const BenchmarkRun& head, bool may_have_default_pools);

// The pairing itself, unless a worker's usage in a round contradicts it. Then the next plainer one.
Pairing pairing_that_fits(Pairing pairing, const Usage& usage);

}  // namespace bench
