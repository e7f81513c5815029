#include "harness/sampling/benchmarks/round.hpp"

#include <algorithm>
#include <random>

#include "harness/system/interruption.hpp"

namespace bench {

const BenchmarkRun* BenchmarkRuns::find(const std::string& name) const {
  const auto found = std::ranges::find(runs, name, &BenchmarkRun::name);
  return found == runs.end() ? nullptr : &*found;
}

BenchmarkRound take_benchmark_round(const std::array<StartWorker, 2>& sides,
                                    const BenchmarkOrder& order,
                                    const std::vector<BenchmarkTurn>& turns, const Pairing& pairing,
                                    const Host& host, int cpu, unsigned seed) {
  std::mt19937 random(seed);
  BenchmarkRound gave;
  without_pauses([&] {
    std::array<std::unique_ptr<Worker>, 2> workers;
    const auto for_both = [&](bool is_together, const std::function<void(size_t side)>& work) {
      const size_t first = random() % 2;
      if (is_together) return host.run_together(2, [&](size_t at) { work(first ^ at); });
      work(first);
      work(1 - first);
    };
    const auto start = [&](size_t side) {
      workers.at(side) =
          sides.at(side)({.may_fork = false,
                          .threads = pairing.on_all_cores ? Threads::users_own : Threads::one,
                          .benchmarks = order});
      workers.at(side)->bind_threads(cpu, pairing.on_all_cores);
    };
    const auto finish = [&](size_t side) {
      const std::unique_ptr<Worker> worker = std::move(workers.at(side));
      gave.at(side).result = worker->finish().cases.at(0);
      gave.at(side).runs = worker->benchmark_runs();
    };
    if (pairing.overlap == Overlap::apart) {
      return for_both(false, [&](size_t side) {
        start(side);
        finish(side);
      });
    }
    for_both(pairing.starts_together, start);
    for (const BenchmarkTurn& turn : turns) {
      check_interruption();
      for_both(pairing.starts_together,
               [&](size_t side) { workers.at(side)->prepare_benchmark(); });
      for_both(turn.shares_core, [&](size_t side) { workers.at(side)->run_benchmark(turn.name); });
    }
    for_both(pairing.starts_together, finish);
  });
  return gave;
}

}  // namespace bench
