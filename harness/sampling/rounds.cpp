#include "harness/sampling/rounds.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include "harness/runtimes/worker_spec.hpp"
#include "harness/sampling/round_shape.hpp"
#include "harness/sampling/short_turns.hpp"
#include "harness/system/clock.hpp"
#include "harness/system/interruption.hpp"
#include "harness/system/second_thread.hpp"

namespace bench {
namespace {

// For a worker that profiles every turn, beside one that does not: the totals of the same turns are
// compared.
void set_aside_unprofiled(Round& round, size_t profiled) {
  for (const Iteration& iteration : std::span(round.iterations).subspan(profiled))
    round.unprofiled.push_back(iteration.duration);
  round.iterations.resize(profiled);
}

double lost_seconds = 0;

// One attempt at a round.
class RoundRun {
 public:
  RoundRun(const RoundOptions& options, Pairing& pairing, std::mt19937& random)
      : options_(options), pairing_(pairing), random_(random) {}

  // None if the pairing asked for more than the workers can do. It then asks for less.
  std::optional<std::vector<WorkerRound>> run(const std::vector<StartWorker>& kinds) {
    if (!start(kinds)) return std::nullopt;
    if (!all_can(&Capabilities::has_own_time)) pairing_.turns = Turns::wall_clock;

    const bool has_helpers = pairing_.turns == Turns::wall_clock &&
                             (pairing_.has_helpers || any_can(&Capabilities::is_timed_whole));
    for (const auto& worker : workers_) {
      if (options_.first_cpu) worker->bind_threads(*options_.first_cpu, has_helpers);
    }

    const bool has_unprofiled = any_can(&Capabilities::profiling_costs_time);
    const RoundShape shape =
        shape_of_round({.first_ns = take_turns(1, true),
                        .runs_twice = has_unprofiled,
                        .is_timed_whole = any_can(&Capabilities::is_timed_whole),
                        .needs_stretches = pairing_.turns == Turns::wall_clock &&
                                           any_can(&Capabilities::may_work_ahead),
                        .requests = workers_.back()->capabilities().requests,
                        .concurrency = workers_.back()->capabilities().concurrency},
                       options_);
    if (!habits_allow_pairing()) return std::nullopt;
    // Helpers would get ahead in the pauses.
    if (workers_.size() == 2 && !pairing_.has_helpers)
      short_turns_ =
          ShortTurns(workers_[0]->capabilities().layers, workers_[1]->capabilities().layers);
    const size_t all = shape.profiled + shape.unprofiled;
    for (size_t done = 1, count = 0; done < all; done += count) {
      options_.progress(static_cast<double>(done) / static_cast<double>(all));
      count = std::min(done < shape.usual ? shape.per_turn : shape.per_later_turn,
                       (done < shape.profiled ? shape.profiled : all) - done);
      // So that a lone worker has a turn that does not pay for ending its profile.
      if (done == shape.profiled && workers_.size() == 1) count = 1;
      take_turns(count, done < shape.profiled);
    }
    if (!habits_allow_pairing()) return std::nullopt;
    return finish(has_unprofiled ? shape.profiled : 0);
  }

 private:
  bool any_can(bool Capabilities::* what) const {
    return std::ranges::any_of(workers_,
                               [&](const auto& worker) { return worker->capabilities().*what; });
  }
  bool all_can(bool Capabilities::* what) const {
    return std::ranges::all_of(workers_,
                               [&](const auto& worker) { return worker->capabilities().*what; });
  }

  void for_each_worker(bool is_together, const std::function<void(size_t at)>& work) const {
    if (is_together) {
      options_.run_together([&] { work(order_[0]); }, [&] { work(order_[1]); });
    } else {
      std::ranges::for_each(order_, work);
    }
  }

  bool start(const std::vector<StartWorker>& kinds) {
    order_.resize(kinds.size());
    std::iota(order_.begin(), order_.end(), size_t{0});
    workers_.resize(kinds.size());
    // Who starts first gets other memory, so that too is left to chance.
    std::ranges::shuffle(order_, random_);
    for_each_worker(pairing_.starts_together,
                    [&](size_t at) { workers_[at] = kinds[at](options_.afresh); });
    std::ranges::shuffle(order_, random_);
    // A command that writes a trace has been timed by now.
    return all_can(&Capabilities::takes_turns) || !std::exchange(pairing_.starts_together, false);
  }

  // Each switch between two sides on one core leaves some layer with cold caches. That evens out in
  // a total, but widens the spread of the layers. Short turns switch only between layers.
  bool is_for_rows(bool is_profiled) const {
    if (any_can(&Capabilities::profiling_costs_time)) return is_profiled;
    return options_.needs_rows && short_turns_.has_stops();
  }

  // Runs all but the last turn of an iteration. Within it the order stays, or else one worker would
  // have two turns in a row and find its caches warm.
  void begin_in_short_turns() {
    std::ranges::reverse(order_);
    for (const ShortTurns::Stop& stop : short_turns_.draw(random_)) {
      for (const size_t at : order_) workers_[at]->run_until(stop.at(at));
    }
  }

  // Returns each worker's last time.
  std::vector<int64_t> take_turns(size_t iterations, bool is_profiled) {
    check_interruption();
    const bool is_first = std::exchange(is_first_turn_, false);
    const std::optional<int64_t> first_request = is_first ? options_.first_request : std::nullopt;
    // The first turn shows the habits. A whole command has had a run of its own for that.
    const bool may_share = !is_first || any_can(&Capabilities::is_timed_whole);
    const bool is_shared =
        pairing_.turns == Turns::shared_core && may_share && !is_for_rows(is_profiled);
    if (!is_shared && iterations == 1 && short_turns_.has_stops()) {
      begin_in_short_turns();
    } else {
      std::ranges::shuffle(order_, random_);
    }
    std::vector<int64_t> last(workers_.size());
    for_each_worker(is_shared, [&](size_t at) {
      Worker& worker = *workers_[at];
      for (const int64_t duration :
           worker.take_turn({iterations, is_profiled || !worker.capabilities().profiling_costs_time,
                             pairing_.turns != Turns::wall_clock, first_request}))
        last[at] = duration;
    });
    return last;
  }

  bool habits_allow_pairing() {
    const std::pair before(pairing_.turns, pairing_.has_helpers);
    // Workers that are unbound and timed by the wall clock have nothing to lose.
    if (pairing_.turns == Turns::wall_clock && !options_.first_cpu) return true;
    for (const auto& worker : workers_) {
      const Habits habits = worker->habits();
      if (!habits.keeps_core_busy) pairing_.turns = std::max(pairing_.turns, Turns::own_time);
      if (habits.has_helpers) pairing_.turns = Turns::wall_clock;
      pairing_.has_helpers = pairing_.has_helpers || habits.has_helpers;
    }
    return std::pair(pairing_.turns, pairing_.has_helpers) == before;
  }

  std::vector<WorkerRound> finish(size_t profiled) const {
    std::vector<WorkerRound> rounds(workers_.size());
    for_each_worker(pairing_.starts_together, [&](size_t at) {
      Worker& worker = *workers_[at];
      WorkerRound& round = rounds[at] = {worker.finish(), worker.capabilities(), worker.build()};
      if (profiled > 0 && round.capabilities.takes_turns &&
          !round.capabilities.profiling_costs_time)
        set_aside_unprofiled(round.result.cases.at(0).rounds.at(0), profiled);
    });
    return rounds;
  }

  const RoundOptions& options_;
  Pairing& pairing_;
  std::mt19937& random_;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::vector<size_t> order_;
  ShortTurns short_turns_{{}, {}};
  bool is_first_turn_ = true;
};

}  // namespace

std::vector<WorkerRound> take_round(const std::vector<StartWorker>& kinds,
                                    const RoundOptions& options, std::mt19937& random) {
  Pairing plainest;
  Pairing& pairing = options.pairing != nullptr ? *options.pairing : plainest;
  if (kinds.size() != 2) pairing = {.has_helpers = pairing.has_helpers};
  while (true) {
    const int resumes = resume_count();
    const Stopwatch watch;
    try {
      std::optional<std::vector<WorkerRound>> rounds =
          RoundRun(options, pairing, random).run(kinds);
      if (resume_count() != resumes) {
        lost_seconds += watch.seconds();
      } else if (rounds) {
        pairing.has_worked = true;
        return std::move(*rounds);
      }
    } catch (const WorkerFailure& failure) {
      // Perhaps it cannot run twice at once. One that has worked that way has really failed.
      if (failure.has_hung || pairing.has_worked ||
          (!pairing.starts_together && pairing.turns != Turns::shared_core))
        throw;
      pairing = {std::max(pairing.turns, Turns::own_time), false, pairing.has_helpers};
    }
  }
}

double seconds_lost_to_pauses() { return lost_seconds; }

}  // namespace bench
