#include "harness/runtimes/sampled_worker.hpp"

#include <algorithm>
#include <cmath>

#include "harness/runtimes/attribution.hpp"
#include "harness/runtimes/runtimes.hpp"

namespace bench {
namespace {

class SampledWorker : public Worker {
 public:
  SampledWorker(std::unique_ptr<Worker> worker, int64_t period_ns, double slowest_share)
      : worker_(std::move(worker)), slowest_share_(slowest_share) {
    if (worker_->process() == 0) return;
    symbols_.emplace(worker_->process());
    try {
      sampler_.emplace(worker_->process(), period_ns);
    } catch (const Error& error) {
      refusal_ = error.what();
    }
  }

  void bind_threads(int first_cpu, bool has_helpers) override {
    worker_->bind_threads(first_cpu, has_helpers);
  }

  std::vector<int64_t> take_turn(const Turn& turn) override {
    std::vector<int64_t> durations = worker_->take_turn(turn);
    if (sampler_) std::ranges::move(sampler_->take(), std::back_inserter(samples_));
    return durations;
  }

  Result finish() override {
    // While the process is still there.
    std::map<uint64_t, CodeName> names;
    for (const PerfSample& sample : samples_) {
      if (symbols_ && sample.kind == PerfSample::Kind::clock && !names.contains(sample.address))
        names[sample.address] = symbols_->name_of(sample.address);
    }
    Result result = worker_->finish();
    std::vector<PythonSample> python = worker_->python_samples();
    if (!refusal_.empty() && python.empty()) throw Error(refusal_);
    std::vector<Iteration>& iterations = result.cases.at(0).rounds.at(0).iterations;
    std::ranges::stable_sort(iterations, std::greater(), &Iteration::duration);
    iterations.resize(
        static_cast<size_t>(std::ceil(slowest_share_ * static_cast<double>(iterations.size()))));
    std::ranges::stable_sort(iterations, {}, &Iteration::start);
    attribute_samples(std::move(samples_), names, std::move(python), result.cases.at(0));
    return result;
  }

 private:
  std::unique_ptr<Worker> worker_;
  double slowest_share_;
  std::optional<Symbols> symbols_;
  std::optional<PerfSampler> sampler_;
  // Why the kernel gave no sampler.
  std::string refusal_;
  std::vector<PerfSample> samples_;
};

}  // namespace

StartWorker sampled_workers(WorkerSpec spec, double timeout, double iteration_ms,
                            double slowest_share) {
  // At most 10,000 samples a second, and few enough in one turn for the kernel's buffer.
  const int64_t period_ns = std::llround(std::max(1e5, iteration_ms * 1e6 / 4000));
  spec.variables["ONEDNN_JIT_PROFILE"] = "2";
  spec.explains = true;
  return [start = workers_of(spec, timeout), period_ns, slowest_share](bool afresh) {
    return std::make_unique<SampledWorker>(start(afresh), period_ns, slowest_share);
  };
}

}  // namespace bench
