#pragma once

#include "baselines/store/store_copy.hpp"
#include "harness/automation/report_folder.hpp"

namespace bench {

// What one shard of a night hands to the job that merges them. Each has a folder in the night's.

Path shard_folder(const Path& night, const Shard& shard);

// Leaves the shard's verdict, and what it changed in its copy of the store, beside its reports.
void save_shard(const ReportFolder& reports, const StoreCopy& copy, const Store& original,
                Verdict verdict);

class SavedShards {
 public:
  // Throws if there are none, or if they are not all of this commit and this run.
  explicit SavedShards(const Path& night);

  // A shard that is missing is a case without a verdict here.
  const Comparison& comparison() const { return comparison_; }

  // The gravest of their own. A missing shard makes it at least inconclusive.
  Verdict verdict() const { return verdict_; }

  // Returns why a shard could not be recorded, for each that could not.
  std::vector<std::string> record_in(const Store& store,
                                     const std::function<void(const std::string&)>& note) const;

  // Removes what only the merge needed, so that no later one can take it for its own. While a shard
  // is missing it stays, so that only that shard need run again.
  void discard() const;

 private:
  // See StoreCopy.
  struct Changes {
    Strings replaced;
    std::vector<std::string> dropped;
  };

  std::map<Path, Changes> changes_;
  Comparison comparison_;
  bool is_complete_ = true;
  Verdict verdict_ = Verdict::pass;
};

// Makes the commands in a report name the store, and not a copy of it.
void name_store(Comparison& comparison, const Path& copy, const Path& original);

}  // namespace bench
