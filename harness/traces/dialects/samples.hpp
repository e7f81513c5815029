#pragma once

#include "baselines/model/result.hpp"

namespace bench {

// Makes a case of a file that holds only times by row: the Nth time of each row is the Nth
// iteration.
class SampleTable {
 public:
  explicit SampleTable(const std::string& source, const Traits& traits = {});

  // Returns false, and adds nothing, if it is no possible time.
  bool add(const Row& row, double nanoseconds);

  // For a benchmark of which the file has only a typical time. `deviation` is a fraction of it, or
  // 0.
  bool add_aggregate(const Row& row, double nanoseconds, double deviation);

  // For a benchmark that has no time.
  void note_failure(const std::string& name, const std::string& why);

  CaseInfo& info() { return result_.info; }

  // Without rounds if no time was added.
  Case finish();

 private:
  Case result_;
  std::map<std::string, size_t> places_;
  std::vector<std::vector<int64_t>> times_;
  // The largest deviation among the aggregates, and its row.
  std::optional<std::pair<double, std::string>> widest_;
};

}  // namespace bench
