#pragma once

#include <random>

#include "baselines/judge/plain_check.hpp"
#include "harness/cases/judge_options.hpp"
#include "harness/sampling/benchmarks/round.hpp"

namespace bench {

// A benchmark that both sides have. Its tracks are the base's and the head's, with one value for
// each start of a side.
struct PairedBenchmark {
  // As the harness knows it, and as reports do, which may be masked.
  std::string name{};
  std::string shown_name{};
  // Among each side's rows, which are in the order of their runs.
  std::array<size_t, 2> rows{};
  Pairing pairing{};
  // Whether a call, or what must be set up for it, is too long to be repeated in each round.
  bool is_slow = false;
  bool mostly_waits = false;
  std::array<Series, 2> sharp{};
  // Its first plain round, and the later ones.
  PlainTimes first{};
  std::array<Series, 2> plain{};
  bool do_plain_rounds_decide = false;

  size_t round_count() const { return sharp[0].size(); }
  void let_plain_rounds_decide();
};

// Takes rounds of any part of another harness's suite, each benchmark under its own pairing.
class SuiteSampler {
 public:
  // Takes the first round, in which each benchmark runs plainly.
  SuiteSampler(std::array<StartWorker, 2> sides, const Footprints& footprints,
               const Pairing& pairing, const JudgeOptions& options, Host host);

  std::vector<PairedBenchmark>& benchmarks() { return benchmarks_; }
  // Those that fail in the head, and the message for the first that does not in the base, if any.
  const std::vector<Reason>& gaps() const { return gaps_; }
  const std::string& fault() const { return fault_; }

  // A round that contradicts a benchmark's pairing drops those that were taken under it.
  void add_sharp_round(const std::vector<PairedBenchmark*>& wanted);
  void add_plain_round(const std::vector<PairedBenchmark*>& wanted);

  // A benchmark that only one side has keeps its time from the first round.
  Samples samples_of(size_t side) const;

 private:
  using Batch = std::vector<PairedBenchmark*>;
  using Note = std::function<void(PairedBenchmark&, const BenchmarkRun&, const BenchmarkRun&)>;

  BenchmarkRound take_first_round(const Footprints& footprints, const std::string& only);
  void pair_up(const BenchmarkRound& first, const Footprints& footprints);
  std::vector<Batch> batches_of(const Batch& wanted, bool is_plain) const;
  void run(const Batch& batch, BenchmarkOrder order, const Pairing& pairing, const Note& note);
  Pairing plain_pairing() const { return pairing_that_fits(pairing_, {.has_helpers = true}); }

  std::array<StartWorker, 2> sides_;
  Pairing pairing_;
  Host host_;
  std::mt19937 random_;
  bool has_fixed_order_;
  double start_seconds_;
  // The part of their usual length that loops have, so that a large suite fits its budget.
  double scale_;
  // Of a loop in the first round.
  double first_seconds_;
  // With one round, the first.
  std::array<Samples, 2> first_;
  std::vector<PairedBenchmark> benchmarks_;
  std::vector<Reason> gaps_;
  std::string fault_;
};

}  // namespace bench
