#pragma once

#include "harness/runtimes/models/analysis.hpp"
#include "harness/runtimes/worker.hpp"
#include "harness/system/wait_log.hpp"

namespace bench::models {

// A model in this process, on a runtime that times the nodes itself. Each runtime derives its own.
class ModelWorker : public Worker {
 public:
  Capabilities capabilities() const override;
  std::vector<int64_t> take_turn(const Turn& turn) override;
  void ask_for_probes() override { wants_probes_ = true; }
  Result finish() override;
  ReferenceBuild build() const override;

 protected:
  ModelWorker(CaseSpec spec, ModelAnalysis analysis);

  // For the constructor: times the set-up, fills the inputs and warms up.
  void start(const std::function<ServingSession&()>& open_session, int64_t warmup);

  int64_t runs() const { return runs_; }

 private:
  // After each profiled run, with its moments by the wall clock.
  virtual void note_profiled_run(int64_t start, int64_t end) = 0;

  // Called once, before the first run that is not profiled or before read_nodes().
  virtual void end_profiling() {}

  // The profiled runs, under the runtime's own names. With `waits`, they must be by own time.
  virtual Case read_nodes(size_t warmup, const WaitLog* waits) = 0;

  virtual void describe_runtime(CaseInfo& info) const = 0;

  int64_t timed_run(OwnClock* clock = nullptr);
  void run_profiled(std::vector<int64_t>& durations, bool by_own_time);
  void run_unprofiled(std::vector<int64_t>& durations, bool by_own_time);
  void describe(CaseInfo& info) const;

  CaseSpec spec_;
  ModelAnalysis analysis_;
  size_t concurrency_;
  ServingSession* session_ = nullptr;
  int64_t runs_ = 0;
  int64_t warmup_ = 0;
  int64_t warmup_ns_ = 0;
  std::string inputs_digest_;
  bool is_profiling_ = true;
  bool wants_probes_ = false;
  // None if it runs one set of inputs, one at a time.
  std::optional<size_t> next_request_;
  OwnClock clock_;
  // Null unless the profiled turns are by own time.
  std::unique_ptr<WaitLog> waits_;
  std::vector<double> profiled_;
  std::vector<double> unprofiled_;
  std::vector<double> intervals_;
  std::vector<double> cpu_times_;
  std::map<std::string_view, int64_t> metrics_;
};

}  // namespace bench::models
