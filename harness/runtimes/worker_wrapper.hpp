#pragma once

#include "harness/runtimes/worker.hpp"

namespace bench {

// Passes everything on to another worker. A subclass changes what it is there for.
class WorkerWrapper : public Worker {
 public:
  explicit WorkerWrapper(std::unique_ptr<Worker> worker) : worker_(std::move(worker)) {}

  Capabilities capabilities() const override { return worker_->capabilities(); }
  Usage usage() const override { return worker_->usage(); }
  void bind_threads(int first_cpu, bool needs_all_cores) override {
    worker_->bind_threads(first_cpu, needs_all_cores);
  }
  std::vector<int64_t> take_turn(const Turn& turn) override { return worker_->take_turn(turn); }
  void run_until(size_t layer) override { worker_->run_until(layer); }
  void prepare_benchmark() override { worker_->prepare_benchmark(); }
  void run_benchmark(const std::string& name) override { worker_->run_benchmark(name); }
  std::vector<BenchmarkRun> benchmark_runs() const override { return worker_->benchmark_runs(); }
  void pause() override { worker_->pause(); }
  int process() const override { return worker_->process(); }
  Result finish() override { return worker_->finish(); }
  std::vector<PythonSample> python_samples() const override { return worker_->python_samples(); }
  ReferenceBuild build() const override { return worker_->build(); }

 private:
  std::unique_ptr<Worker> worker_;
};

}  // namespace bench
