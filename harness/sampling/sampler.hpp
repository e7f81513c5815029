#pragma once

#include <random>

#include "base/spelling.hpp"
#include "harness/sampling/rounds.hpp"

namespace bench {

inline constexpr std::array<Named<Method>, 2> kLiveMethods = {
    {{"paired", Method::paired}, {"stored", Method::stored}}};

// A case has the host's part, and perhaps a device's.
enum class Part : uint8_t { host, device };

// Takes rounds under one pairing, and keeps their times.
class Sampler {
 public:
  // The head alone, or the base and then the head.
  explicit Sampler(std::vector<StartWorker> workers, Host host = this_host(), RoundPlan plan = {});

  // Adds as many as the pairing lets run at once. One that contradicts the pairing drops those that
  // were taken under it.
  void add_round(const RoundLength& length = {});

  const Samples& base(Part part = Part::host) const {
    return sides_[0].at(static_cast<size_t>(part));
  }
  const Samples& head(Part part = Part::host) const {
    return sides_.back().at(static_cast<size_t>(part));
  }
  const Pairing& pairing() const { return plan_.pairing; }
  // What the head's last round ran with.
  const ReferenceBuild& head_build() const { return head_build_; }
  double seconds() const { return host_.clock() - start_; }

 private:
  std::vector<RoundPlan> next_plans(const RoundLength& length) const;
  void keep(const std::vector<WorkerRound>& rounds);

  std::vector<StartWorker> workers_;
  Host host_;
  double start_;
  std::mt19937 random_;
  // As they were at first.
  std::vector<int> cpus_;
  // What all rounds have in common.
  RoundPlan plan_;
  // By worker and Part.
  std::vector<std::array<Samples, 2>> sides_;
  ReferenceBuild head_build_;
};

}  // namespace bench
