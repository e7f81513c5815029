#include "harness/sampling/benchmarks/suite_sampler.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "baselines/judge/sequential.hpp"
#include "baselines/model/statistics.hpp"

namespace bench {
namespace {

// Of one loop. Starts differ more than the loops of one start do, so sharp rounds are short.
constexpr double kPlainSeconds = 0.05;
constexpr double kSharpSeconds = 0.004;
constexpr size_t kRepetitions = 3;
// About what both sides spend on a benchmark that the fewest rounds clear.
constexpr double kUsualSeconds = 0.4;

RoundTimes one_value(double time) {
  time = std::max(time, kLeastTime);
  return {time, time, {time}, time};
}

// On a shared core some loops meet the other side's slices and some do not, which only a mean evens
// out. A stall of the machine must not ruin it.
double capped_mean(std::vector<double> times) {
  const double most = 1.5 * median(times);
  for (double& time : times) time = std::min(time, most);
  return moments_of(times).mean;
}

void add_times(std::array<Series, 2>& tracks, const BenchmarkRun& base, const BenchmarkRun& head,
               bool by_own_time, Overlap overlap = Overlap::turns) {
  for (const size_t side : {0U, 1U}) {
    const BenchmarkRun& run = side == 0 ? base : head;
    const std::vector<double>& times = by_own_time ? run.own_ns : run.wall_ns;
    tracks.at(side).push_back(
        one_value(overlap == Overlap::shared_core ? capped_mean(times) : median(times)));
  }
}

bool have_own_time(const BenchmarkRun& base, const BenchmarkRun& head) {
  return base.has_own_time() && head.has_own_time();
}

bool has_failed(const BenchmarkRun* run) {
  return run != nullptr && !run->fault.empty() && !run->is_skipped;
}

std::vector<std::string> timed_names(const std::vector<BenchmarkRun>& runs) {
  std::vector<std::string> names;
  for (const BenchmarkRun& run : runs) {
    if (run.fault.empty()) names.push_back(run.name);
  }
  return names;
}

bool mostly_waits(const BenchmarkRun& run) { return run.usage.idle_share() > 0.5; }

// Of a plain loop, so that a round takes about a second. Google Benchmark lets one that waits run
// for five times as long as it was asked to, and more.
double plain_seconds(bool has_waits, size_t count) {
  constexpr double kLeast = kPlainSeconds / 5;
  return has_waits ? kLeast : std::clamp(1 / static_cast<double>(count), kLeast, kPlainSeconds);
}

std::string fault_in(size_t side, const std::string& name, const BenchmarkRun* run) {
  const char* const title = side == 0 ? "base" : "head";
  if (run == nullptr)
    return fmt::format(
        "the {} has the benchmark '{}' in some runs and not in others. Give it a name that stays.",
        title, name);
  return fmt::format("the {} {} the benchmark '{}': {}", title,
                     run->is_skipped ? "now and then skips" : "failed in", name, run->fault);
}

}  // namespace

void PairedBenchmark::let_plain_rounds_decide() {
  sharp = plain;
  pairing = pairing_that_fits(pairing, {.has_helpers = true});
  do_plain_rounds_decide = true;
}

SuiteSampler::SuiteSampler(std::array<StartWorker, 2> sides, const Footprints& footprints,
                           const Pairing& pairing, const JudgeOptions& options, Host host)
    : sides_(std::move(sides)),
      pairing_(pairing),
      host_(std::move(host)),
      random_(host_.seed),
      has_fixed_order_(footprints[1].capabilities.has_fixed_order),
      start_seconds_(footprints[1].start_seconds),
      scale_(std::clamp(
          options.budget / 2 / kUsualSeconds / static_cast<double>(footprints[1].benchmarks.size()),
          0.1, 1.0)),
      first_seconds_(scale_ *
                     plain_seconds(std::ranges::any_of(footprints[1].benchmarks, mostly_waits),
                                   footprints[1].benchmarks.size())) {
  const BenchmarkRound first = take_first_round(footprints, options.policy.only_layer);
  for (const BenchmarkRun& run : first[1].runs) {
    if (!has_failed(&run)) continue;
    if (!has_failed(first[0].find(run.name)) && fault_.empty())
      fault_ = fault_in(1, run.name, &run);
    gaps_.push_back({Reason::Kind::benchmark_failed, run.name});
  }
  for (const size_t side : {0U, 1U}) first_.at(side).add(first.at(side).result);
  pair_up(first, footprints);
}

BenchmarkRound SuiteSampler::take_first_round(const Footprints& footprints,
                                              const std::string& only) {
  BenchmarkOrder order{.seconds = first_seconds_, .describes = true};
  const std::vector<std::string> of_head = timed_names(footprints[1].benchmarks);
  std::vector<BenchmarkTurn> turns;
  for (const Footprint& side : footprints) {
    for (const BenchmarkRun& run : side.benchmarks) {
      if (std::ranges::count(order.names, run.name) > 0) continue;
      order.names.push_back(run.name);
      if (&side == footprints.data() && std::ranges::count(of_head, run.name) > 0)
        turns.push_back({run.name});
    }
  }
  if (std::ranges::count(turns, only, &BenchmarkTurn::name) > 0) {
    order.names = {only};
    turns = {{only}};
  } else if (has_fixed_order_) {
    order.names.clear();
  }
  return take_benchmark_round(sides_, order, turns, plain_pairing(), host_, host_.cpu(),
                              host_.seed);
}

void SuiteSampler::pair_up(const BenchmarkRound& first, const Footprints& footprints) {
  const bool may_have_default_pools = footprints[0].capabilities.may_have_default_pool &&
                                      footprints[1].capabilities.may_have_default_pool;
  const std::array names = {timed_names(first[0].runs), timed_names(first[1].runs)};
  for (size_t row = 0; row < names[0].size(); ++row) {
    const auto twin = std::ranges::find(names[1], names[0][row]);
    if (twin == names[1].end()) continue;
    const BenchmarkRun& base = *first[0].find(*twin);
    const BenchmarkRun& head = *first[1].find(*twin);
    const bool by_own_time = have_own_time(base, head);
    std::array<Series, 2> times;
    add_times(times, base, head, by_own_time);
    const auto busy_ns = static_cast<double>(base.usage.wall_ns) * (1 - base.usage.contention());
    benchmarks_.push_back(
        {.name = *twin,
         .shown_name = first_[0].info.rows.at(row).name,
         .rows = {row, static_cast<size_t>(twin - names[1].begin())},
         .pairing = choose_benchmark_pairing(pairing_, base, head, may_have_default_pools),
         .is_slow = times[0][0].median > 4e9 * kSharpSeconds || busy_ns > 5e9 * first_seconds_,
         .mostly_waits = mostly_waits(base),
         .first = {times[0][0].values, times[1][0].values,
                   by_own_time ? 0 : std::max(base.usage.contention(), head.usage.contention())}});
  }
}

// Those of a batch share a start of each side, and so its threads, its repetitions and its order.
std::vector<SuiteSampler::Batch> SuiteSampler::batches_of(const Batch& wanted,
                                                          bool is_plain) const {
  // Of the names in a filter.
  constexpr size_t kMostBytes = 16'000;
  std::vector<Batch> batches;
  std::vector<size_t> bytes;
  for (PairedBenchmark* each : wanted) {
    const auto fits = [&](size_t at) {
      const PairedBenchmark& last = *batches[at].back();
      if (!is_plain && last.pairing.on_all_cores != each->pairing.on_all_cores) return false;
      return !has_fixed_order_ || ((is_plain || last.is_slow == each->is_slow) &&
                                   last.rows[1] < each->rows[1] && bytes[at] < kMostBytes);
    };
    size_t at = 0;
    while (at < batches.size() && !fits(at)) ++at;
    batches.resize(std::max(batches.size(), at + 1));
    bytes.resize(batches.size());
    batches[at].push_back(each);
    bytes[at] += each->name.size();
  }
  return batches;
}

void SuiteSampler::run(const Batch& batch, BenchmarkOrder order, const Pairing& pairing,
                       const Note& note) {
  std::vector<BenchmarkTurn> turns;
  for (const PairedBenchmark* each : batch) {
    order.names.push_back(each->name);
    turns.push_back(
        {each->name, !pairing.on_all_cores && each->pairing.overlap == Overlap::shared_core});
  }
  std::vector<int> cpus = host_.cpus();
  cpus.resize(std::min(cpus.size(), pairing.parallel_rounds));
  std::vector<BenchmarkRound> rounds(cpus.size());
  const auto seed = static_cast<unsigned>(random_());
  host_.run_together(cpus.size(), [&](size_t at) {
    rounds[at] = take_benchmark_round(sides_, order, turns, pairing, host_, cpus[at],
                                      seed + static_cast<unsigned>(at));
  });
  for (PairedBenchmark* each : batch) {
    const Pairing before = each->pairing;
    for (const BenchmarkRound& round : rounds) {
      for (const size_t side : {0U, 1U}) {
        const BenchmarkRun* run = round.at(side).find(each->name);
        if (run == nullptr || !run->fault.empty()) fail("{}", fault_in(side, each->name, run));
      }
      if (each->pairing == before)
        note(*each, *round[0].find(each->name), *round[1].find(each->name));
    }
  }
}

void SuiteSampler::add_sharp_round(const Batch& wanted) {
  const auto note = [](PairedBenchmark& each, const BenchmarkRun& base, const BenchmarkRun& head) {
    const Pairing fitting =
        pairing_that_fits(pairing_that_fits(each.pairing, base.usage), head.usage);
    if (std::exchange(each.pairing, fitting) != fitting) {
      each.sharp = {};
    } else {
      add_times(each.sharp, base, head, fitting.by_own_time || have_own_time(base, head),
                fitting.overlap);
    }
  };
  for (const Batch& batch : batches_of(wanted, false)) {
    // A slow start is worth longer loops, and so is a benchmark that many short ones left unclear.
    const auto rounds = static_cast<double>(
        std::ranges::min(batch, {}, &PairedBenchmark::round_count)->round_count());
    const double seconds =
        std::min(std::max(start_seconds_ / (kRepetitions * static_cast<double>(batch.size())),
                          scale_ * kSharpSeconds * (1 + (rounds / 16))),
                 kPlainSeconds);
    run(batch,
        {.seconds = seconds,
         .repetitions = has_fixed_order_ && batch[0]->is_slow ? 1 : kRepetitions,
         .most_seconds = 4 * kPlainSeconds},
        batch[0]->pairing.on_all_cores ? plain_pairing() : pairing_, note);
  }
}

void SuiteSampler::add_plain_round(const Batch& wanted) {
  const auto note = [](PairedBenchmark& each, const BenchmarkRun& base, const BenchmarkRun& head) {
    add_times(each.plain, base, head, have_own_time(base, head));
    if (each.do_plain_rounds_decide) each.sharp = each.plain;
  };
  for (const Batch& batch : batches_of(wanted, true))
    run(batch,
        {.seconds = plain_seconds(std::ranges::any_of(batch, &PairedBenchmark::mostly_waits),
                                  batch.size())},
        plain_pairing(), note);
}

Samples SuiteSampler::samples_of(size_t side) const {
  Samples samples{.info = first_.at(side).info, .whole = first_.at(side).whole};
  size_t rounds = 1;
  for (const PairedBenchmark& each : benchmarks_) {
    samples.whole[each.rows.at(side)] = each.sharp.at(side);
    rounds = std::max(rounds, each.round_count());
  }
  samples.self = samples.whole;
  samples.missed.resize(samples.whole.size());
  samples.between.resize(rounds);
  for (size_t round = 0; round < rounds; ++round) {
    double sum = 0;
    for (const Series& track : samples.whole)
      sum += track.at(std::min(round, track.size() - 1)).median;
    samples.total.push_back({sum, sum, {}, sum});
  }
  return samples;
}

}  // namespace bench
