#include "harness/runtimes/added_delays.hpp"

#include <cmath>

#include "baselines/model/statistics.hpp"
#include "harness/runtimes/worker_wrapper.hpp"

namespace bench {
namespace {

class DelayedWorker : public WorkerWrapper {
 public:
  DelayedWorker(std::unique_ptr<Worker> worker, std::map<std::string, double> delays)
      : WorkerWrapper(std::move(worker)), delays_(std::move(delays)) {}

  Result finish() override {
    Result result = WorkerWrapper::finish();
    Case& host = result.cases.at(0);
    std::vector<double> shares;
    for (Iteration& iteration : host.rounds.at(0).iterations)
      shares.push_back(lengthen(iteration, host.info.rows));
    for (int64_t& duration : host.rounds[0].unprofiled)
      duration += std::llround(static_cast<double>(duration) * median(shares));
    return result;
  }

  std::vector<BenchmarkRun> benchmark_runs() const override {
    std::vector<BenchmarkRun> runs = WorkerWrapper::benchmark_runs();
    for (BenchmarkRun& run : runs) {
      const double factor = 1 + (delays_.contains(run.name) ? delays_.at(run.name) : 0);
      for (std::vector<double>* times : {&run.wall_ns, &run.own_ns}) {
        for (double& time : *times) time *= factor;
      }
    }
    return runs;
  }

 private:
  // Returns the fraction by which the iteration grew.
  double lengthen(Iteration& iteration, const std::vector<Row>& rows) const {
    const auto before = static_cast<double>(iteration.duration);
    for (Span& span : iteration.spans) {
      const Row& row = rows[span.row];
      if (row.role != RowRole::layer || !delays_.contains(row.name)) continue;
      const int64_t extra =
          std::llround(static_cast<double>(layer_time(row, span)) * delays_.at(row.name));
      for (int64_t* time : {&span.duration, &span.self, &iteration.duration}) *time += extra;
    }
    return (static_cast<double>(iteration.duration) / before) - 1;
  }

  std::map<std::string, double> delays_;
};

}  // namespace

std::unique_ptr<Worker> with_added_delays(std::unique_ptr<Worker> worker,
                                          const std::map<std::string, double>& delays) {
  return std::make_unique<DelayedWorker>(std::move(worker), delays);
}

}  // namespace bench
