#pragma once

#include <optional>
#include <set>

#include "baselines/store/reference_build.hpp"
#include "harness/runtimes/worker_spec.hpp"

namespace bench {

// Fills the placeholders of a reference with the values that today's code runs with. Where a script
// of the user's sets one, the head is started once to see it.
class TodaysValues {
 public:
  // `observed` is what a round of the head has shown already, if there was one.
  TodaysValues(WorkerSpec head, double timeout, std::optional<ReferenceBuild> observed = {})
      : head_(std::move(head)), timeout_(timeout), observed_(std::move(observed)) {}

  // Both throw if a value has no counterpart today.
  std::string command(const std::string& stored, const std::string& today);
  ReferenceBuild build(ReferenceBuild kept);

  // For a checkout, whose own scripts may set them again. One that is not set today is empty.
  Strings settings(Strings recorded);

  // The values that a command or a build got, and that are not those that it was recorded with.
  const std::set<std::string>& changed() const { return changed_; }

 private:
  const ReferenceBuild& observed();
  std::optional<std::string> value_of(const std::string& name);

  WorkerSpec head_;
  double timeout_;
  std::optional<ReferenceBuild> observed_;
  std::set<std::string> changed_;
};

}  // namespace bench
