#include "harness/runtimes/sampled_worker.hpp"

#include <algorithm>
#include <cmath>

#include "harness/runtimes/attribution.hpp"
#include "harness/runtimes/runtimes.hpp"
#include "harness/runtimes/worker_wrapper.hpp"

namespace bench {
namespace {

class SampledWorker : public WorkerWrapper {
 public:
  SampledWorker(std::unique_ptr<Worker> worker, int64_t period_ns, double slowest_share)
      : WorkerWrapper(std::move(worker)), slowest_share_(slowest_share) {
    if (WorkerWrapper::process() == 0) return;
    symbols_.emplace(WorkerWrapper::process());
    try {
      sampler_.emplace(WorkerWrapper::process(), period_ns);
    } catch (const Error& error) {
      refusal_ = error.what();
    }
  }

  // Every turn is profiled and whole, since the samples are placed by its spans.
  Capabilities capabilities() const override { return {}; }

  std::vector<int64_t> take_turn(const Turn& turn) override {
    std::vector<int64_t> durations = WorkerWrapper::take_turn(turn);
    take_samples();
    return durations;
  }

  void run_benchmark(const std::string& name) override {
    WorkerWrapper::run_benchmark(name);
    take_samples();
  }

  Result finish() override {
    // While the process is still there.
    std::map<uint64_t, CodeName> names;
    for (const PerfSample& sample : samples_) {
      if (symbols_ && sample.kind == PerfSample::Kind::clock && !names.contains(sample.address))
        names[sample.address] = symbols_->name_of(sample.address);
    }
    Result result = WorkerWrapper::finish();
    std::vector<PythonSample> python = WorkerWrapper::python_samples();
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
  void take_samples() {
    if (sampler_) std::ranges::move(sampler_->take(), std::back_inserter(samples_));
  }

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
  return [start = workers_of(spec, timeout), period_ns, slowest_share](const Start& how) {
    return std::make_unique<SampledWorker>(start(how), period_ns, slowest_share);
  };
}

}  // namespace bench
