#include "harness/sampling/benchmarks/round.hpp"

#include <algorithm>

#include "harness/system/interruption.hpp"

namespace bench {

const BenchmarkRun* BenchmarkRuns::find(const std::string& name) const {
  const auto found = std::ranges::find(runs, name, &BenchmarkRun::name);
  return found == runs.end() ? nullptr : &*found;
}

std::array<BenchmarkRuns, 2> take_benchmark_round(const std::array<StartWorker, 2>& sides,
                                                  const BenchmarkOrder& order,
                                                  const std::vector<BenchmarkTurn>& turns,
                                                  const Pairing& pairing, const Host& host,
                                                  std::mt19937& random) {
  std::array<BenchmarkRuns, 2> gave;
  without_pauses([&] {
    const int cpu = host.cpu();
    std::array<std::unique_ptr<Worker>, 2> workers;
    const auto for_both = [&](bool is_together, const std::function<void(size_t side)>& work) {
      const size_t first = random() % 2;
      if (is_together) return host.run_together([&] { work(first); }, [&] { work(1 - first); });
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
