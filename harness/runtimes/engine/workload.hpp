#pragma once

#include <memory>

#include "harness/engine/executor.hpp"
#include "harness/runtimes/engine/preparation.hpp"

namespace bench {

// A case made ready to be timed.
class Workload {
 public:
  Workload(const CaseSpec& spec, const Registry& registry, const ResourceNeeds& needs = {});

  Executor& executor() { return executor_; }
  const std::vector<Row>& rows() const { return info_.rows; }
  const std::vector<Path>& model_files() const { return executor_.plan().graph.sources; }

  // By step; empty before the first iteration.
  const std::vector<int64_t>& first_times() const { return first_times_; }

  // Runs untimed iterations and notes them in the info. The first also inspects the numbers.
  void warm_up(int64_t iterations);

  // Call it after timing if there was no warm-up, since it may have to run an iteration.
  CaseInfo describe();

 private:
  Workload(const CaseSpec& spec, int64_t start_ns, Prepared prepared);

  void inspect_once();

  std::unique_ptr<Backend> backend_;
  Executor executor_;
  CaseInfo info_;
  bool inspected_ = false;
  std::vector<int64_t> first_times_;
};

}  // namespace bench
