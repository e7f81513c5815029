#pragma once

#include <random>

#include "baselines/judge/judge.hpp"
#include "harness/cases/judge_options.hpp"
#include "harness/runtimes/worker.hpp"
#include "harness/runtimes/worker_spec.hpp"
#include "harness/sampling/rounds.hpp"

namespace bench {

inline constexpr std::array<Named<Method>, 2> kLiveMethods = {
    {{"paired", Method::paired}, {"stored", Method::stored}}};

// Whether its rounds so far ran on more than one thread.
bool is_threaded(const Samples& side);

// What sampling needs of the machine. A replay of recorded times brings its own.
struct Host {
  // Seconds since any fixed moment.
  std::function<double()> clock;
  // Adds one time of each control loop to the side.
  std::function<void(Samples& side)> time_controls;
  unsigned seed = 0;
  // The best that a pair may try.
  Pairing pairing{};
  RunTogether run_together = bench::run_together;
};

Host this_host(const JudgeOptions& options = {});

// Takes rounds, and keeps their times.
class Sampler {
 public:
  // The head alone, or the base and then the head.
  explicit Sampler(std::vector<StartWorker> workers, Host host = this_host());

  void add_round(bool is_long = false);

  // Adds rounds until the judge wants no more or the budget is spent. A head that runs alone is
  // judged against `stored`. The outcome of the host's part is followed by a device's, if there is
  // one.
  std::vector<Outcome> sample_until_decided(const JudgeOptions& options,
                                            const Samples* stored = nullptr);

  const Samples& base() const { return sides_[0][0]; }
  const Samples& head() const { return sides_.back()[0]; }
  // What the head's last round ran with.
  const ReferenceBuild& head_build() const { return head_build_; }
  double seconds() const { return host_.clock() - start_; }

 private:
  void aim_next_rounds(const InterimOutcome& interim, const Circumstances& known, bool has_failed,
                       const JudgeOptions& options);
  bool is_long_round_due(const InterimOutcome& interim) const;
  // Takes the fresh rounds that must bear these out, whatever the budget.
  void confirm(const InterimOutcome& interim, Circumstances& known);
  // The budget counts from `start`.
  Outcome sample_part(const Samples& base, const Samples& head, const JudgeOptions& options,
                      double start);

  std::vector<StartWorker> workers_;
  Host host_;
  double start_;
  std::mt19937 random_;
  // The first round decides it.
  Method method_ = Method::paired;
  // By worker: the host's part, and a device's.
  std::vector<std::array<Samples, 2>> sides_;
  ReferenceBuild head_build_;
  bool is_forked_ = false;
  bool has_long_round_ = false;
  // What the next round is to be like.
  RoundOptions next_;
};

}  // namespace bench
