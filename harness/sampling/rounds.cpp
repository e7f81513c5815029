#include "harness/sampling/rounds.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include "baselines/judge/paired.hpp"
#include "harness/sampling/short_turns.hpp"
#include "harness/system/clock.hpp"
#include "harness/system/interruption.hpp"

namespace bench {
namespace {

// What follows the first iteration. Processes differ more than their iterations do, so rounds are
// short and many.
struct RoundShape {
  size_t iterations = 0;
  size_t per_turn = 0;

  RoundShape(int64_t iteration_ns, bool is_alone, bool runs_twice, bool is_long) {
    const auto fitting = [&](double nanoseconds, double least, double most) {
      return static_cast<size_t>(
          std::clamp(nanoseconds / static_cast<double>(iteration_ns + 1), least, most));
    };
    // More than one for a network so short that it would mostly show the cost of waking up.
    per_turn = fitting(2e6, 1, 10);
    iterations =
        per_turn * (fitting(5e8, iteration_ns > 1'000'000'000 ? 3 : 5, runs_twice ? 11 : 15) - 1);
    // A worker on its own pauses only so that the user can be answered.
    if (is_alone) per_turn = fitting(5e8, 1, 10'000);
    if (is_alone || iteration_ns > 1'000'000'000) return;
    if (is_long) iterations = std::max(iterations, fitting(2e8, kLongRound, 64));
    // The other rounds make up for the time of the long ones.
    if (iterations < kLongRound && !runs_twice) iterations = ((4 * iterations) - kLongRound) / 3;
  }
};

// For a worker that profiles every turn, beside one that does not: the totals of the same turns are
// compared.
void set_aside_unprofiled(Round& round, size_t profiled) {
  for (const Iteration& iteration : std::span(round.iterations).subspan(profiled))
    round.unprofiled.push_back(iteration.duration);
  round.iterations.resize(profiled);
}

double lost_seconds = 0;

std::vector<WorkerRound> try_round(const std::vector<StartWorker>& kinds,
                                   const RoundOptions& options, std::mt19937& random) {
  std::vector<size_t> order(kinds.size());
  std::iota(order.begin(), order.end(), size_t{0});

  // Who starts first gets other memory, so that too is left to chance.
  std::vector<std::unique_ptr<Worker>> workers(kinds.size());
  std::ranges::shuffle(order, random);
  for (const size_t at : order) workers[at] = kinds[at](options.afresh);
  std::ranges::shuffle(order, random);
  for (const auto& worker : workers) {
    if (options.first_cpu) worker->bind_threads(*options.first_cpu);
  }

  const ShortTurns short_turns(
      workers[0]->capabilities().layers,
      workers.size() == 2 ? workers[1]->capabilities().layers : std::vector<LayerEstimate>());
  int64_t iteration_ns = 0;
  const auto take_turns = [&](size_t iterations, bool is_profiled) {
    check_interruption();
    const auto stops = iterations == 1 ? short_turns.draw(random) : std::vector<ShortTurns::Stop>();
    // Within an iteration the order stays, or else one worker would have two turns in a row and
    // find its caches warm.
    if (stops.empty()) {
      std::ranges::shuffle(order, random);
    } else {
      std::ranges::reverse(order);
    }
    for (const ShortTurns::Stop& stop : stops) {
      for (const size_t at : order) workers[at]->run_until(stop.at(at));
    }
    for (const size_t at : order) {
      Worker& worker = *workers[at];
      for (const int64_t duration : worker.take_turn(
               {iterations, is_profiled || !worker.capabilities().profiling_costs_time}))
        iteration_ns = std::max(iteration_ns, duration);
    }
  };
  take_turns(1, true);
  const bool has_unprofiled = std::ranges::any_of(
      workers, [](const auto& worker) { return worker->capabilities().profiling_costs_time; });
  const RoundShape shape(iteration_ns, workers.size() == 1, has_unprofiled, options.is_long);
  const size_t profiled = options.iterations > 0 ? options.iterations : 1 + shape.iterations;
  const size_t all = has_unprofiled ? 2 * profiled : profiled;
  for (size_t done = 1, count = 0; done < all; done += count) {
    options.progress(static_cast<double>(done) / static_cast<double>(all));
    count = std::min(shape.per_turn, (done < profiled ? profiled : all) - done);
    take_turns(count, done < profiled);
  }

  std::vector<WorkerRound> rounds;
  rounds.reserve(workers.size());
  for (const auto& worker : workers) {
    const WorkerRound& round =
        rounds.emplace_back(WorkerRound{worker->finish(), worker->capabilities(), worker->build()});
    if (has_unprofiled && round.capabilities.takes_turns &&
        !round.capabilities.profiling_costs_time)
      set_aside_unprofiled(rounds.back().result.cases.at(0).rounds.at(0), profiled);
  }
  return rounds;
}

}  // namespace

std::vector<WorkerRound> take_round(const std::vector<StartWorker>& kinds,
                                    const RoundOptions& options, std::mt19937& random) {
  while (true) {
    const int resumes = resume_count();
    const Stopwatch watch;
    std::vector<WorkerRound> rounds = try_round(kinds, options, random);
    if (resume_count() == resumes) return rounds;
    lost_seconds += watch.seconds();
  }
}

double seconds_lost_to_pauses() { return lost_seconds; }

}  // namespace bench
