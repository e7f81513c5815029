#pragma once

#include "harness/runtimes/engine/workload.hpp"
#include "harness/runtimes/worker.hpp"
#include "harness/system/own_clock.hpp"

namespace bench {

// The built-in engine, in this process.
class EngineWorker : public Worker {
 public:
  struct Options {
    int64_t warmup = 1;
    ResourceNeeds needs{};
    // See WorkerSpec::delays.
    std::map<std::string, double> delays{};

    // What a driver's request asks for.
    static Options from(const Json& request);
  };

  EngineWorker(const CaseSpec& spec, const Registry& registry, const Options& options);

  Capabilities capabilities() const override { return capabilities_; }
  void run_until(size_t layer) override;
  std::vector<int64_t> take_turn(const Turn& turn) override;
  void ask_for_probes() override { wants_probes_ = true; }
  Result finish() override;
  ReferenceBuild build() const override;

  // For version 1 of the protocol, which needs the rows first and the clock's readings at once.
  CaseInfo describe() { return workload_.describe(); }
  const std::vector<int64_t>& stamp_iteration();

 private:
  CaseSpec spec_;
  bool wants_probes_ = false;
  Workload workload_;
  std::vector<double> delays_;
  std::vector<int64_t> stamps_;
  Round round_;
  OwnClock clock_;
  // As the last turn chose; none for the wall clock.
  OwnClock* clock_in_use_ = nullptr;
  std::vector<double> cpu_times_;
  Capabilities capabilities_;
  // Of an iteration that has been begun.
  size_t next_step_ = 0;
  int64_t cpu_ns_so_far_ = 0;
};

}  // namespace bench
