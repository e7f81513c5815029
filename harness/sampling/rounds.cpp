#include "harness/sampling/rounds.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include "harness/sampling/short_turns.hpp"
#include "harness/system/interruption.hpp"

namespace bench {
namespace {

// For a worker that profiles every turn, beside one that does not: the totals of the same turns are
// compared.
void set_aside_unprofiled(Round& round, size_t profiled) {
  for (const Iteration& iteration : std::span(round.iterations).subspan(profiled))
    round.unprofiled.push_back(iteration.duration);
  round.iterations.resize(profiled);
}

// The workers of a round that are there at the same time: both, or one.
class RoundRun {
 public:
  RoundRun(RoundPlan& plan, std::vector<size_t> sides, std::mt19937& random)
      : plan_(plan), pairing_(plan.pairing), order_(std::move(sides)), random_(random) {}

  // False if the workers contradicted the pairing, which is then a plainer one.
  bool run(const std::vector<StartWorker>& kinds, std::vector<WorkerRound>& rounds) {
    start(kinds);
    RoundStart known = take_turns(1, true);
    if (!fits_pairing()) return false;
    if (pairing_.overlap == Overlap::apart) known = plan_.rehearsed;
    known.needs_stretches = pairing_.on_all_cores;
    const RoundShape shape = shape_of_round(known, plan_.length);
    // Helpers would get ahead in the pauses.
    if (order_.size() == 2 && !pairing_.on_all_cores)
      short_turns_ =
          ShortTurns(workers_[0]->capabilities().layers, workers_[1]->capabilities().layers);
    runs_twice_ = known.runs_twice;
    const size_t all = shape.profiled + shape.unprofiled;
    for (size_t done = 1, count = 0; done < all; done += count) {
      plan_.progress(static_cast<double>(done) / static_cast<double>(all));
      count = std::min(done < shape.usual ? shape.per_turn : shape.per_later_turn,
                       (done < shape.profiled ? shape.profiled : all) - done);
      // So that a lone worker has a turn that does not pay for ending its profile.
      if (done == shape.profiled && kinds.size() == 1) count = 1;
      take_turns(count, done < shape.profiled);
    }
    if (!fits_pairing()) return false;
    for_each_worker(pairing_.starts_together, [&](size_t at) {
      Worker& worker = *workers_[at];
      WorkerRound& round =
          rounds[at] = {worker.finish(), worker.capabilities(), worker.build(), pairing_};
      if (runs_twice_ && round.capabilities.takes_turns && !round.capabilities.profiling_costs_time)
        set_aside_unprofiled(round.result.cases.at(0).rounds.at(0), shape.profiled);
    });
    return true;
  }

 private:
  void for_each_worker(bool is_together, const std::function<void(size_t at)>& work) const {
    if (is_together) {
      plan_.run_together(2, [&](size_t at) { work(order_[at]); });
    } else {
      std::ranges::for_each(order_, work);
    }
  }

  // An idle pool spins. Work that keeps its own time has none.
  void rest(size_t at) const {
    if (order_.size() == 2 && !pairing_.by_own_time) workers_[at]->pause();
  }

  void start(const std::vector<StartWorker>& kinds) {
    workers_.resize(kinds.size());
    const bool is_users_own = pairing_.on_all_cores && kinds.size() == 2;
    const size_t iterations = plan_.length.iterations;
    const BenchmarkOrder order{
        .seconds = 0.005, .repetitions = iterations > 0 ? iterations : 3, .describes = true};
    for_each_worker(pairing_.starts_together, [&](size_t at) {
      workers_[at] = kinds[at]({.may_fork = plan_.may_fork,
                                .threads = is_users_own ? Threads::users_own : pairing_.threads,
                                .benchmarks = order,
                                .is_brief = plan_.is_brief});
      rest(at);
    });
    for (const size_t at : order_) {
      if (workers_[at]->capabilities().has_own_time) continue;
      pairing_.by_own_time = false;
      pairing_.parallel_rounds = 1;
      pairing_.overlap = std::max(pairing_.overlap, Overlap::turns);
    }
    for (const size_t at : order_) {
      const Capabilities can = workers_[at]->capabilities();
      const bool is_whole = !pairing_.by_own_time && (can.is_timed_whole || can.runs_benchmarks);
      if (plan_.first_cpu)
        workers_[at]->bind_threads(*plan_.first_cpu, pairing_.on_all_cores || is_whole);
    }
  }

  // Runs all but the last turn of an iteration. Within it the order stays, or else one worker would
  // have two turns in a row and find its caches warm.
  void begin_in_short_turns() {
    std::ranges::reverse(order_);
    for (const ShortTurns::Stop& stop : short_turns_.draw(random_)) {
      for (const size_t at : order_) {
        workers_[at]->run_until(stop.at(at));
        rest(at);
      }
    }
  }

  RoundStart take_turns(size_t iterations, bool is_profiled) {
    check_interruption();
    const bool is_first = std::exchange(is_first_turn_, false);
    // Each switch between two sides on one core leaves some layer with cold caches. That evens out
    // in a total, but widens the spread of the layers. Short turns switch only between layers.
    const bool is_for_rows =
        runs_twice_ ? is_profiled : plan_.length.needs_rows && short_turns_.has_stops();
    const bool is_shared = pairing_.overlap == Overlap::shared_core && !is_for_rows &&
                           (!is_first || workers_[0]->capabilities().is_timed_whole);
    if (!is_shared && iterations == 1 && short_turns_.has_stops()) {
      begin_in_short_turns();
    } else {
      std::ranges::shuffle(order_, random_);
    }
    std::vector<std::vector<int64_t>> times(workers_.size());
    for_each_worker(is_shared, [&](size_t at) {
      times[at] = workers_[at]->take_turn(
          {iterations, is_profiled || !workers_[at]->capabilities().profiling_costs_time,
           pairing_.by_own_time, is_first ? plan_.first_request : std::nullopt});
      rest(at);
    });
    RoundStart known;
    for (const size_t at : is_first ? order_ : std::vector<size_t>())
      known.add(workers_[at]->capabilities(), times[at].empty() ? 0 : times[at].back());
    return known;
  }

  bool fits_pairing() {
    const Pairing before = pairing_;
    // Workers that are unbound have nothing to lose.
    if (!plan_.first_cpu || pairing_.on_all_cores) return true;
    for (const size_t at : order_) pairing_ = pairing_that_fits(pairing_, workers_[at]->usage());
    return pairing_ == before;
  }

  const RoundPlan& plan_;
  Pairing& pairing_;
  std::vector<size_t> order_;
  std::mt19937& random_;
  std::vector<std::unique_ptr<Worker>> workers_;
  ShortTurns short_turns_{{}, {}};
  bool runs_twice_ = false;
  bool is_first_turn_ = true;
};

}  // namespace

std::vector<WorkerRound> take_round(const std::vector<StartWorker>& kinds, RoundPlan plan,
                                    std::mt19937& random) {
  std::vector<size_t> order(kinds.size());
  std::iota(order.begin(), order.end(), size_t{0});
  std::vector<WorkerRound> rounds(kinds.size());
  const auto runs = [&](std::vector<size_t> sides) {
    return RoundRun(plan, std::move(sides), random).run(kinds, rounds);
  };
  for (bool fits = false; !fits;) {
    without_pauses([&] {
      // Who starts first gets other memory, so that too is left to chance.
      std::ranges::shuffle(order, random);
      fits = plan.pairing.overlap == Overlap::apart
                 ? runs({order[0]}) && runs({order[1]}) && rounds[0].pairing == rounds[1].pairing
                 : runs(order);
    });
  }
  return rounds;
}

}  // namespace bench
