#include "harness/sampling/pairing.hpp"

#include <algorithm>
#include <cmath>

#include "baselines/model/statistics.hpp"

namespace bench {
namespace {

using Ground = Reason::Kind;

bool either(const Footprints& sides, const std::function<bool(const Footprint&)>& test) {
  return std::ranges::any_of(sides, test);
}

// Those that one side changes and the other uses. Both may add to the end of a log.
std::set<Path> contested_files(const Footprints& sides) {
  std::set<Path> files;
  for (const size_t side : {0U, 1U}) {
    const Accesses& own = sides.at(side).accesses;
    const Accesses& other = sides.at(1 - side).accesses;
    for (const Path& file : own.written) {
      if (other.changes(file) || other.read.contains(file)) files.insert(file);
    }
    for (const Path& file : own.appended) {
      if (other.read.contains(file)) files.insert(file);
    }
  }
  return files;
}

// Why one side must be gone before the other starts, if so. What they touch only while they set up
// needs no more than that they start one by one.
Reason why_apart(const Footprints& sides, const std::set<Path>& contested) {
  const Accesses& base = sides[0].accesses;
  const Accesses& head = sides[1].accesses;
  for (const Path& file : contested) {
    if (base.in_use.contains(file) || head.in_use.contains(file))
      return {Ground::shared_file, file};
  }
  for (const auto addresses : {&Accesses::bound, &Accesses::servers}) {
    for (const std::string& address : base.*addresses) {
      if ((head.*addresses).contains(address)) return {Ground::shared_address, address};
    }
  }
  return {};
}

// Other jobs make a pool's threads wait for each other, and so blur the count.
bool have_like_busy_cores(const Usage& base, const Usage& head) {
  return std::abs(std::log(head.busy_cores() / base.busy_cores())) <
         0.1 + (std::max(base.contention(), head.contention()) / 4);
}

void choose_cores(const Usage& base, const Usage& head, bool may_have_default_pools,
                  PairingChoice& choice) {
  // On a shared core the work takes twice as long, and would cover a wait that runs beside it.
  constexpr double kMostIdleShare = 0.01;
  Pairing& pairing = choice.pairing;
  if (!base.has_helpers && !head.has_helpers) {
    if (std::max(base.idle_share(), head.idle_share()) <= kMostIdleShare) return;
    pairing.overlap = Overlap::turns;
    choice.reasons.push_back({Ground::sides_wait});
    return;
  }
  const bool are_alike = have_like_busy_cores(base, head);
  if (are_alike && may_have_default_pools) {
    pairing.threads = Threads::one;
    choice.reasons.push_back({.kind = Ground::one_thread, .amount = head.busy_cores()});
    return;
  }
  pairing = pairing_that_fits(pairing, {.has_helpers = true});
  const bool tells = !are_alike && std::max(base.busy_cores(), head.busy_cores()) > 1;
  choice.reasons.push_back({.kind = tells ? Ground::other_busy_cores : Ground::sides_have_helpers,
                            .amount = head.busy_cores(),
                            .of = base.busy_cores()});
}

// The seconds by which its first run was longer, if that left something for the later ones.
double first_run_work(const Footprint& side) {
  constexpr double kLeastNs = 50e6;
  const double usual = median(side.times());
  const double extra = side.metric(kFirstIterationMetric) - usual;
  const bool leaves_files = !side.accesses.written.empty() || !side.accesses.appended.empty();
  return side.capabilities.is_timed_whole && leaves_files && extra > std::max(usual, kLeastNs)
             ? extra / 1e9
             : 0;
}

void note_what_is_beyond_the_rounds(const Footprints& sides, const PairingLimits& limits,
                                    PairingChoice& choice) {
  // A side that is this idle hardly waits for the server, and a first run varies by as much.
  constexpr double kSlack = 0.1;
  for (const size_t at : {0U, 1U}) {
    const Footprint& side = sides.at(at);
    if (!side.borrowed.empty())
      choice.gaps.push_back(
          {Ground::borrowed_file, *side.borrowed.begin(), at == 0 ? "base" : "head"});
  }
  for (const std::string& address : sides[1].accesses.servers) {
    if (!limits.has_two_versions || !sides[0].accesses.servers.contains(address)) continue;
    const bool waits = sides[1].usage.busy_cores() < 1 - kSlack;
    (waits ? choice.gaps : choice.notes).push_back({Ground::outside_server, address});
  }
  const std::array work = {first_run_work(sides[0]), first_run_work(sides[1])};
  if (work[0] + work[1] == 0) return;
  const bool is_slower = work[1] > (1 + kSlack) * work[0] && !limits.base_is_kept;
  (is_slower ? choice.gaps : choice.notes)
      .push_back({.kind = is_slower ? Ground::first_run_slower : Ground::first_run_only,
                  .amount = sides[1].metric(kFirstIterationMetric) / 1e9,
                  .of = sides[0].metric(kFirstIterationMetric) / 1e9});
}

// Two starts of one side would meet in all that it writes or listens on, and in a server or a GPU.
size_t parallel_rounds_of(const Footprints& sides, const PairingLimits& limits) {
  // More would crowd the cache that they share, and few verdicts need more rounds.
  constexpr size_t kMost = 8;
  if (either(sides, [](const Footprint& side) {
        return side.would_meet_itself || side.accesses.uses_device ||
               !side.accesses.bound.empty() || !side.accesses.servers.empty();
      }))
    return 1;
  const double pair_bytes = sides[0].metric(kPeakMemoryMetric) + sides[1].metric(kPeakMemoryMetric);
  const double fitting = limits.memory_bytes / 2 / std::max(pair_bytes, 1.0);
  return std::clamp<size_t>(static_cast<size_t>(fitting), 1, std::min(limits.cores, kMost));
}

}  // namespace

PairingChoice choose_pairing(const Footprints& sides, const PairingLimits& limits) {
  PairingChoice choice{{.overlap = Overlap::shared_core, .by_own_time = true}};
  // A command that writes a trace times itself, from its start to its end.
  if (either(sides, [](const Footprint& side) { return !side.capabilities.takes_turns; })) {
    if (!sides[1].capabilities.runs_benchmarks) choice.pairing = kPlainPairing;
  } else {
    const bool has_other_helpers = either(sides, [](const Footprint& side) {
      return side.usage.has_helpers && !side.capabilities.may_have_default_pool;
    });
    choose_cores(sides[0].usage, sides[1].usage, !has_other_helpers, choice);
  }
  std::set<Path> contested = contested_files(sides);
  const std::set<Path>& versions = sides[1].own_versions;
  contested.insert(versions.begin(), versions.end());
  if (!versions.empty()) choice.reasons.push_back({Ground::own_versions, *versions.begin()});
  const Reason apart = why_apart(sides, contested);
  if (apart) choice.reasons.push_back(apart);
  const bool is_unknown = either(
      sides, [](const Footprint& side) { return side.is_users_code && !side.accesses.is_traced; });
  if (is_unknown) choice.notes.push_back({Ground::not_traced});
  Pairing& pairing = choice.pairing;
  if (apart || is_unknown || (!limits.may_overlap && sides[1].is_users_code))
    pairing.overlap = Overlap::apart;
  if (!limits.may_overlap) pairing.overlap = std::max(pairing.overlap, Overlap::turns);
  pairing.starts_together = limits.may_overlap && limits.may_start_together && contested.empty() &&
                            pairing.overlap != Overlap::apart;
  if (pairing.starts_together && pairing.overlap == Overlap::shared_core)
    pairing.parallel_rounds = parallel_rounds_of(sides, limits);
  note_what_is_beyond_the_rounds(sides, limits, choice);
  return choice;
}

Pairing choose_benchmark_pairing(const Pairing& of_suite, const BenchmarkRun& base,
                                 const BenchmarkRun& head, bool may_have_default_pools) {
  if (base.needs_wall_clock || head.needs_wall_clock)
    return pairing_that_fits(of_suite, {.has_helpers = true});
  PairingChoice choice{of_suite};
  choose_cores(base.usage, head.usage, may_have_default_pools, choice);
  choice.pairing.overlap = std::max(choice.pairing.overlap, of_suite.overlap);
  return choice.pairing;
}

Pairing pairing_that_fits(Pairing pairing, const Usage& usage) {
  // Over a whole round, a host that runs other guests takes some of a busy thread's time.
  constexpr double kMostIdleShare = 0.25;
  if (usage.has_helpers || usage.idle_share() > kMostIdleShare)
    pairing.overlap = std::max(pairing.overlap, Overlap::turns);
  if (usage.has_helpers) {
    // Own time knows nothing of the waits of other threads.
    pairing.by_own_time = false;
    pairing.on_all_cores = true;
    pairing.parallel_rounds = 1;
  }
  return pairing;
}

}  // namespace bench
